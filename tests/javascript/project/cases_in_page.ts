import type { Backend } from 'kiln';

import { runCases } from './run_cases.js';

const query = new URLSearchParams(location.search);
const backend = query.get('backend') as Backend;
const report = (results: unknown) => console.log(JSON.stringify(results));

if (query.has('worker')) {
  const worker = new Worker(new URL('./cases_in_worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => report(data);
  worker.postMessage(backend);
} else {
  runCases(backend).then(report, (error) => report({ open: { failure: `${error}` } }));
}
