// What the cases are written with. They run where there is no test library: in pages and workers.
import type { Accelerator, KilnError } from 'kiln';

export type Cases = Record<string, (gpu: Accelerator) => Promise<void | Skipped>>;

export class Skipped {
  constructor(readonly reason: string) {}
}

function show(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (ArrayBuffer.isView(item)) return Array.from(item as Uint8Array);
    return typeof item === 'bigint' || typeof item === 'number' ? `${Object.is(item, -0) ? '-0' : item}` : item;
  });
}

export function equal(found: unknown, expected: unknown) {
  if (show(found) !== show(expected)) throw new Error(`found ${show(found).slice(0, 500)}, expected ${show(expected).slice(0, 500)}`);
}

/** The call must throw such an error, or give a promise that rejects with one. */
export async function fails(kind: typeof KilnError, words: string, call: () => unknown) {
  try {
    await call();
  } catch (error) {
    if (error instanceof kind && error instanceof Error && error.message.includes(words)) return;
    throw new Error(`expected an error with "${words}", and found ${error}`);
  }
  throw new Error(`expected an error with "${words}", and found none`);
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
