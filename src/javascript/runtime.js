// Starts the run time's Wasm module, and calls its C interface (src/bindings/c_interface.h).
import { BackendUnavailable, OutOfMemory, errorFor } from './errors.js';
import { loadGlue, parts } from './parts.js';

/** @type {any} Emscripten's Module, once `start` has finished. */
export let core;

/** The address of room for what a call takes or gives by pointer. */
export let slate = 0;
let slateBytes = 0;

let memory = new DataView(new ArrayBuffer(0));
let heapBytes = new Uint8Array(0);
/** @type {Promise<void> | undefined} */
let starting;
/** @type {Map<number, () => void>} by outcome */
const waiting = new Map();

/** @param {string} text compressed, and then written in Base64 */
export async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; ++at) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} name */
export const readPart = async (name) => unpack((await parts[name]()).default);

/** @param {string} name which is no literal here, so that bundlers leave it alone */
async function findGpuInNode(name) {
  const found = await import(/* @vite-ignore */ /* webpackIgnore: true */ name).catch((error) => {
    throw new Error(`Node.js needs the package ${name}. Run \`npm install ${name}\` (${error.message})`);
  });
  return found.create([]);
}

async function instantiate() {
  const [glue, module, probes] = await Promise.all([
    loadGlue(),
    readPart('runtime').then(WebAssembly.compile),
    readPart('probes'),
  ]);
  const host = /** @type {any} */ (globalThis);
  /** @type {Promise<GPU> | undefined} Dawn's devices do not outlive it. */
  let gpuOfNode;
  core = await new Promise((resolve, reject) => {
    const made = {
      kilnSettings: host.kilnSettings,
      kilnFindGpu: host.process?.versions?.node && !host.navigator?.gpu && (() => (gpuOfNode ??= findGpuInNode('webgpu'))),
      kilnHooks: {
        readCompiler: (/** @type {string} */ name) => readPart(`for-${name}`),
        outcomeIsReady: (/** @type {number} */ outcome) => waiting.get(outcome)?.(),
      },
      /** @type {(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) => void} */
      instantiateWasm: (imports, receive) => void WebAssembly.instantiate(module, imports).then(receive, reject),
      onRuntimeInitialized: () => resolve(made),
    };
    glue.default(made);
  });
  reserveSlate(1024);
  loadTable(probes);
}

export function start() {
  return (starting ??= instantiate().catch((error) => {
    starting = undefined;
    throw new BackendUnavailable(`kiln's run time did not load: ${error?.message ?? error}`, { cause: error });
  }));
}

/** The module's memory. It is good until the next call into it. */
export function bytes() {
  if (heapBytes.length === 0) {
    heapBytes = new Uint8Array(core.wasmMemory.buffer);
    memory = new DataView(heapBytes.buffer);
  }
  return heapBytes;
}

export function heap() {
  bytes();
  return memory;
}

/** @param {number} size */
export function allocate(size) {
  const address = size < 2 ** 32 ? core._malloc(size || 1) >>> 0 : 0;
  if (!address) throw new OutOfMemory(`there is no room to copy ${size} bytes at once. Copy smaller views`);
  return address;
}

/** @param {number} size */
export function reserveSlate(size) {
  if (size <= slateBytes) return;
  const earlier = slate;
  slate = allocate(size);
  slateBytes = size;
  core._free(earlier);
}

/**
 * @template T
 * @param {Uint8Array} data
 * @param {(address: number) => T} use of a copy, with a zero after it
 */
export function withCopy(data, use) {
  const address = allocate(data.length + 1);
  bytes().set(data, address);
  bytes()[address + data.length] = 0;
  try {
    return use(address);
  } finally {
    core._free(address);
  }
}

/**
 * @param {Uint8Array} within
 * @param {number} address
 */
export const textAt = (within, address) =>
  new TextDecoder().decode(within.subarray(address >>> 0, within.indexOf(0, address >>> 0)));

/**
 * Writes a whole number with no BigInt, which would take several times as long.
 * @param {DataView} to
 * @param {number} at
 * @param {number} value
 */
export function setInt64(to, at, value) {
  to.setUint32(at, value, true);
  to.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
}

/**
 * Throws a call's error. If the call is not over, gives a promise that will.
 * @param {number} outcome
 * @returns {Promise<void> | undefined}
 */
export function finish(outcome) {
  const [done, pending, again] = [0, 1, 2];
  const status = outcome && core._kiln_finish(outcome);
  if (status === done || status === again) return undefined;
  if (status !== pending) {
    const message = core._kiln_message();
    throw errorFor(status, textAt(bytes(), message));
  }
  return new Promise((resolve) => waiting.set(outcome, () => resolve(waiting.delete(outcome)))).then(() =>
    finish(outcome),
  );
}

/**
 * Gives a kiln_module.
 * @param {Uint8Array} table
 */
export function loadTable(table) {
  withCopy(table, (address) => finish(core._kiln_load(address, slate)));
  return heap().getUint32(slate, true);
}

/**
 * Gives a kiln_kernel, and the size of its arguments.
 * @param {number} module
 * @param {string} name
 */
export function findKernel(module, name) {
  withCopy(new TextEncoder().encode(name), (text) => finish(core._kiln_find_kernel(module, text, slate, slate + 4)));
  return { code: heap().getUint32(slate, true), size: heap().getUint32(slate + 4, true) };
}
