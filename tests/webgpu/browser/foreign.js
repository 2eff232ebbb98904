// The page's side of foreign.hpp. It reaches kiln only through Module.kilnWebGPU.

const foreign = {
  /** @type {object[]} a handle does not keep its object alive */
  kept: [],

  /** @param {GPUDevice | GPUBuffer} object */
  handleOf(object) {
    foreign.kept.push(object);
    return Module['kilnWebGPU'].handleOf(object);
  },

  /** @param {number} handle */
  objectOf: (handle) => Module['kilnWebGPU'].objectOf(handle),
};

addToLibrary({
  $foreign: foreign,
  $foreign__deps: ['$kilnWake'],

  foreign_open_device__deps: ['$foreign'],
  /** @param {number} opened */
  foreign_open_device: async (opened) => {
    const adapter = /** @type {GPUAdapter} */ (await navigator.gpu.requestAdapter());
    const device = await adapter.requestDevice();
    HEAPU32[opened >> 2] = foreign.handleOf(device);
    kilnWake();
  },

  foreign_offer_device__deps: ['$foreign'],
  /** @param {number} device null to take the offer back */
  foreign_offer_device: (device) => {
    Module['kilnWebGPUDevice'] = foreign.objectOf(device);
  },

  foreign_newest_device__deps: ['$foreign'],
  foreign_newest_device: () => foreign.handleOf(Module['kilnWebGPU'].device),

  foreign_flush: () => Module['kilnWebGPU'].flush(),

  foreign_destroy__deps: ['$foreign'],
  /** @param {number} handle */
  foreign_destroy: (handle) => foreign.objectOf(handle).destroy(),

  foreign_create_buffer__deps: ['$foreign'],
  /** @type {(device: number, values: number, count: number, usage: number) => number} */
  foreign_create_buffer: (device, values, count, usage) => {
    const size = 4 * count;
    const buffer = foreign.objectOf(device).createBuffer({ size, usage, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(HEAPU8.subarray(values, values + size));
    buffer.unmap();
    return foreign.handleOf(buffer);
  },

  foreign_write__deps: ['$foreign'],
  /** @type {(queue: number, to: number, offset: number, values: number, count: number) => void} */
  foreign_write: (queue, to, offset, values, count) =>
    foreign.objectOf(queue).writeBuffer(foreign.objectOf(to), offset, HEAPU8, values, 4 * count),

  foreign_read__deps: ['$foreign'],
  /** @type {(handle: number, from: number, offset: number, values: number, count: number, isDone: number) => Promise<void>} */
  foreign_read: async (handle, from, offset, values, count, isDone) => {
    /** @type {GPUDevice} */
    const device = foreign.objectOf(handle);
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const copy = device.createBuffer({ size: 4 * count, usage });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(foreign.objectOf(from), offset, copy, 0, copy.size);
    device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    HEAPU8.set(new Uint8Array(copy.getMappedRange()), values);
    HEAPU8[isDone] = 1;
    kilnWake();
  },
});
