// Opens a device. index.d.ts documents what it can then do.
import { checkedCodec, elementOfArray, encode } from './elements.js';
import { InvalidArgument, choose, wrong } from './errors.js';
import { kernelOf, loadTables } from './kernels.js';
import { Line } from './line.js';
import { picture, present } from './pictures.js';
import { allocate, bytes, core, finish, heap, slate, start, textAt } from './runtime.js';
import { Buffer, axesOf, countOf, disposeSymbol, forgotten, makeBuffer } from './views.js';

/** @import { Element } from './elements.js' */

// In the orders of <kiln/device.hpp>.
const backends = ['cuda', 'opencl', 'webgpu', 'webgl', 'cpu', 'wasm'];
const kinds = ['gpu', 'cpu', 'software'];
const features = ['shared_memory', 'barriers', 'warps', 'atomic_reductions', 'atomics', 'atomics_64', 'doubles'];

/** @type {(name: string, value: unknown) => number} */
const flag = (name, value) => choose(name, [false, true], value);
/** @type {(name: string, value: unknown) => number} */
const count = (name, value) => Math.min(axesOf(name, value, 1)[0], 2 ** 31 - 1);

/** @type {Record<string, (name: string, value: any) => number>} The members of a kiln_options. */
const settings = {
  backend: (name, value) => (choose(name, ['webgpu', 'webgl', 'wasm'], value), backends.indexOf(value)),
  cache: flag,
  wasmWorkers: count,
  checked: flag,
  fastMath: flag,
  reproducibleMath: flag,
  doubles: (name, value) => choose(name, ['exact', 'float_pair', 'plain_float'], value),
  stackBytes: count,
  heapBytes: count,
};

const deviceBytes = 40;

/**
 * @param {any} options
 * @param {string[]} names
 */
function checkOptions(options, names) {
  if (typeof options !== 'object' || options === null) throw wrong('the options', 'an object', options);
  for (const name of Object.keys(options)) choose("an option's name", names, name);
  return options;
}

class Accelerator {
  /** @param {Line} line */
  constructor(line) {
    const device = new DataView(line.device.buffer);
    const [backend, kind, computeUnits, warpSize, maxGroupSize, sharedBytesPerGroup, missing, name] = new Uint32Array(line.device.buffer, 8);
    this.line = line;
    this.backend = backends[backend];
    this.device = Object.freeze({
      name: textAt(bytes(), name),
      kind: kinds[kind],
      memoryBytes: Number(device.getBigInt64(0, true)),
      computeUnits,
      warpSize,
      maxGroupSize,
      sharedBytesPerGroup,
      features: new Set(features.filter((_, bit) => !(missing & (1 << bit)))),
    });
    forgotten.register(this, line.close.bind(line));
  }

  /** @type {(element: Element, extent: unknown) => Buffer} */
  allocate(element, extent) {
    return makeBuffer(this, element, axesOf("a buffer's extent", extent), true);
  }

  /** @param {any[]} values a typed array, or a type and its data, and then perhaps an extent */
  upload(...values) {
    const inferred = elementOfArray(values[0]);
    const [element, data, extent] = inferred ? [inferred, ...values] : values;
    if (Array.isArray(element)) throw new InvalidArgument("an array needs a type before it, as in upload('f32', [1, 2])");
    const { size } = checkedCodec(element);
    const encoded = encode(element, data);
    const length = encoded.length / size;
    const axes = axesOf("a buffer's extent", extent ?? length);
    if (countOf(axes) !== length) throw wrong("a buffer's extent", `one of ${length} elements, as the data has`, extent);
    const buffer = makeBuffer(this, element, axes, false);
    try {
      buffer.write(encoded);
    } catch (error) {
      buffer.dispose();
      throw error;
    }
    return buffer;
  }

  /** @type {(source: unknown, element?: Element) => Buffer} */
  picture(source, element = 'u32') {
    return picture(this, source, element);
  }

  /** @type {(image: unknown, canvas: unknown, options?: {alpha?: boolean}) => Promise<void>} */
  async present(image, canvas, options = {}) {
    await present(this.line, image, canvas, Boolean(flag('alpha', checkOptions(options, ['alpha']).alpha ?? false)));
  }

  /** @type {(kernel: unknown, ...values: unknown[]) => void} */
  launch(kernel, ...values) {
    this.line.checkOpen();
    kernelOf(kernel).launch(this.line, values);
  }

  synchronize() {
    return this.line.wait(() => finish(core._kiln_synchronize(this.line.accelerator)));
  }

  flush() {
    return this.line.wait(() => finish(core._kiln_flush(this.line.accelerator)));
  }

  get gpuDevice() {
    this.line.checkOpen();
    if (this.backend !== 'webgpu') return undefined;
    finish(core._kiln_gpu_device(this.line.accelerator, slate));
    return core.kilnWebGPU.objectOf(heap().getUint32(slate, true));
  }

  /** @type {(element: Element, gpuBuffer: any, options?: {offset?: number, extent?: unknown}) => Buffer} */
  borrow(element, gpuBuffer, options = {}) {
    const { line } = this;
    const { size } = checkedCodec(element);
    line.checkOpen();
    if (this.backend !== 'webgpu') throw wrong('the back end that borrows a GPUBuffer', "'webgpu'", this.backend);
    if (gpuBuffer?.[Symbol.toStringTag] !== 'GPUBuffer') throw wrong('what is borrowed', 'a GPUBuffer', gpuBuffer);
    const [offset] = axesOf('the offset', checkOptions(options, ['offset', 'extent']).offset ?? 0, 1);
    if (offset % Math.min(size & -size, 4) !== 0) throw wrong('the offset', "a multiple of its elements' alignment", offset);
    const axes = axesOf('the extent', options.extent ?? Math.max(Math.floor((gpuBuffer.size - offset) / size), 0));
    const handle = core.kilnWebGPU.handleOf(gpuBuffer);
    finish(core._kiln_borrow(line.accelerator, handle, BigInt(offset), BigInt(countOf(axes) * size), slate, slate + 8));
    const storage = { buffer: heap().getBigUint64(slate, true), loan: heap().getUint32(slate + 8, true) };
    return new Buffer(this, line.keep(storage), element, axes);
  }

  dispose() {
    this.line.close();
  }

  [disposeSymbol]() {
    this.dispose();
  }
}

/**
 * @param {number[]} options
 * @param {unknown} device
 */
async function openNow(options, device) {
  await start();
  const tables = loadTables();
  const results = allocate(deviceBytes + 4);
  try {
    core.kilnWebGPUDevice = device;
    options.forEach((value, index) => heap().setInt32(slate + 4 * index, value, true));
    await finish(core._kiln_open(slate, results + deviceBytes, results));
    await tables;
    const accelerator = heap().getUint32(results + deviceBytes, true);
    return new Accelerator(new Line(accelerator, bytes().slice(results, results + deviceBytes)));
  } finally {
    core.kilnWebGPUDevice = undefined;
    core._free(results);
  }
}

/** @type {Promise<unknown>} The run time has one place for a device to adopt, so they take turns. */
let latestOpening = Promise.resolve();

/** @param {Record<string, unknown>} options */
export async function open(options = {}) {
  const { device } = checkOptions(options, ['device', ...Object.keys(settings)]);
  const chosen = /** @type {Record<string, unknown>} */ ({ ...options });
  if (device !== undefined) {
    if (device?.[Symbol.toStringTag] !== 'GPUDevice') throw wrong('device', 'a GPUDevice', device);
    choose('with a device, backend', ['webgpu'], (chosen.backend ??= 'webgpu'));
  }
  const numbers = Object.entries(settings).map(([name, read]) => (chosen[name] === undefined ? -1 : read(name, chosen[name])));
  const opening = latestOpening.then(() => openNow(numbers, device));
  latestOpening = opening.then(() => {}, () => {});
  return opening;
}
