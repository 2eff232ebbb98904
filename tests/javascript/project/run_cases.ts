import { type Backend, open } from 'kiln';

import { algorithmCases } from './algorithm_cases.js';
import { kernelCases } from './kernel_cases.js';
import { mistakeCases } from './mistake_cases.js';
import { pictureCases } from './picture_cases.js';

export type Results = Record<string, { failure?: string; skipped?: string }>;

export async function runCases(backend: Backend): Promise<Results> {
  const results: Results = {};
  using gpu = await open({ backend });
  for (const [name, run] of Object.entries({ ...kernelCases, ...mistakeCases, ...pictureCases, ...algorithmCases })) {
    results[name] = await run(gpu).then(
      (outcome) => ({ skipped: outcome?.reason }),
      (error) => ({ failure: `${error}` }),
    );
  }
  return results;
}
