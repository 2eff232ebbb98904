import { runCases } from './run_cases.js';

onmessage = ({ data }) => runCases(data).then(postMessage, (error) => postMessage({ open: { failure: `${error}` } }));
