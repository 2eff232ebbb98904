import type { Backend } from 'kiln';

import { runCases } from './run_cases.js';

declare const process: { argv: string[] };

runCases(process.argv[2] as Backend).then((results) => console.log(JSON.stringify(results)));
