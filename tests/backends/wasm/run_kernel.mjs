// Calls `run` of kernel.wasm with the numbers on the command line, on a memory that starts as the
// file memory.bin and is written back there.
import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';

if (parseInt(process.versions.node) < 21) setFlagsFromString('--experimental-wasm-relaxed-simd');

const image = readFileSync('memory.bin');
const memory = new WebAssembly.Memory({ initial: image.length >> 16, maximum: 1 << 16, shared: true });
const bytes = new Uint8Array(memory.buffer);
bytes.set(image);
const module = new WebAssembly.Module(readFileSync('kernel.wasm'));
const { run } = new WebAssembly.Instance(module, { kiln: { memory } }).exports;
const [begin, end, ...pointers] = process.argv.slice(2).map(Number);

// In pieces, so that they start and end inside rows, and optimised code takes over.
const step = Math.ceil((end - begin) / 37);
for (let at = begin; at < end; at += step) {
  /** @type {Function} */ (run)(at, Math.min(at + step, end), ...pointers);
}
writeFileSync('memory.bin', bytes);
