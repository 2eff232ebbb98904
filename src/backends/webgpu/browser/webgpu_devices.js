// Finds and opens devices, numbers the objects that C++ refers to, and shares them with the page.

/**
 * @typedef {object} KilnRequest for an adapter or a device
 * @property {boolean} isSettled
 * @property {GPUAdapter | GPUDevice} [found]
 * @property {string} [refusal]
 */

const kilnWebGPU = {
  /** @type {Map<number, {object: object, count: number}>} those that C++ has a share of */
  held: /** @type {any} */ (null),
  /** @type {Map<number, WeakRef<object>>} those that the page has asked a handle for */
  lent: /** @type {any} */ (null),
  /** @type {WeakMap<object, number>} */
  handles: /** @type {any} */ (null),
  /** @type {FinalizationRegistry<number>} */
  collected: /** @type {any} */ (null),
  /** @type {WeakSet<GPUDevice>} kiln opened them, and the page has not seen them */
  unshared: /** @type {any} */ (null),
  /** @type {KilnQueue[]} of the open accelerators, oldest first */
  queues: [],
  latestHandle: 0,

  start() {
    kilnWebGPU.held = new Map();
    kilnWebGPU.lent = new Map();
    kilnWebGPU.handles = new WeakMap();
    kilnWebGPU.collected = new FinalizationRegistry((handle) => kilnWebGPU.lent.delete(handle));
    kilnWebGPU.unshared = new WeakSet();
    Module['kilnWebGPU'] = {
      get 'device'() {
        const queue = kilnWebGPU.queues.at(-1);
        return queue ? kilnWebGPU.share(queue.device) : null;
      },
      'flush': () => kilnWebGPU.queues.forEach((queue) => queue.catchUp(true)),
      'handleOf': kilnWebGPU.lend,
      'objectOf': (/** @type {number} */ handle) => {
        const object = handle ? kilnWebGPU.get(handle) : null;
        if (object === undefined) throw new RangeError(`${handle} is no handle of a live object`);
        return kilnWebGPU.share(object);
      },
    };
  },

  /** @param {any} object */
  share(object) {
    kilnWebGPU.unshared.delete(object);
    return object;
  },

  /** @param {object} object */
  handleOf(object) {
    if (!kilnWebGPU.handles.has(object)) kilnWebGPU.handles.set(object, ++kilnWebGPU.latestHandle);
    return /** @type {number} */ (kilnWebGPU.handles.get(object));
  },

  /** @param {GPUDevice | GPUBuffer} object */
  lend(object) {
    if (!kilnGpuHost.is(object, 'GPUDevice') && !kilnGpuHost.is(object, 'GPUBuffer')) {
      throw new TypeError(`handleOf takes a GPUDevice or a GPUBuffer, not ${object}`);
    }
    const handle = kilnWebGPU.handleOf(object);
    if (!kilnWebGPU.lent.has(handle)) {
      kilnWebGPU.lent.set(handle, new WeakRef(object));
      kilnWebGPU.collected.register(object, handle);
    }
    return handle;
  },

  /**
   * @param {number} handle
   * @returns {any}
   */
  get: (handle) => kilnWebGPU.held.get(handle)?.object ?? kilnWebGPU.lent.get(handle)?.deref(),

  /** @param {object} object which C++ gets a share of */
  hold(object) {
    const handle = kilnWebGPU.handleOf(object);
    const count = (kilnWebGPU.held.get(handle)?.count ?? 0) + 1;
    kilnWebGPU.held.set(handle, { object, count });
    return handle;
  },

  /** @param {() => Promise<GPUAdapter | GPUDevice>} find */
  request(find) {
    const adopted = Module['kilnWebGPUDevice'];
    if (adopted) return kilnWebGPU.adopt(adopted);
    /** @type {KilnRequest} */
    const request = { isSettled: false };
    find()
      .then((found) => (request.found = found))
      .catch((error) => (request.refusal = error.message))
      .finally(() => {
        request.isSettled = true;
        kilnWake();
      });
    return kilnWebGPU.hold(request);
  },

  /** @param {unknown} device */
  adopt(device) {
    /** @type {KilnRequest} */
    const request = { isSettled: true };
    if (kilnGpuHost.is(device, 'GPUDevice')) request.found = /** @type {GPUDevice} */ (device);
    else request.refusal = `the device to adopt is ${device}, and no GPUDevice`;
    return kilnWebGPU.hold(request);
  },

  findAdapter: async () => {
    const gpu = await kilnGpuHost.find();
    const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) throw new Error('WebGPU offers no adapter here');
    return adapter;
  },

  /** An adapter gives only one device, so each starts from a new one. */
  openDevice: async () => {
    const adapter = await kilnWebGPU.findAdapter();
    /** @type {Record<string, number>} */
    const requiredLimits = {};
    for (const name in adapter.limits) {
      const limit = Reflect.get(adapter.limits, name);
      if (name.startsWith('max') && typeof limit === 'number') requiredLimits[name] = limit;
    }
    /** @type {GPUFeatureName[]} */
    const wanted = ['core-features-and-limits', 'shader-f16', 'subgroups', 'timestamp-query'];
    const requiredFeatures = wanted.filter((feature) => adapter.features.has(feature));
    const device = await adapter.requestDevice({ label: 'kiln', requiredFeatures, requiredLimits });
    kilnWebGPU.unshared.add(device);
    return device;
  },

  /**
   * The numbers are the fields of a Description, of imports.hpp.
   * @param {GPUAdapter | GPUDevice} found
   */
  describe(found) {
    const { features, limits } = found;
    const info = 'info' in found ? found.info : found.adapterInfo;
    const name = info.description || `${info.vendor} ${info.architecture}`.trim() || 'WebGPU';
    const hasSubgroups = features.has('subgroups') && info.subgroupMinSize === info.subgroupMaxSize;
    const numbers = [
      Number(info.isFallbackAdapter || /swiftshader|llvmpipe|basic render/i.test(name)),
      Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize),
      limits.maxStorageBuffersPerShaderStage,
      limits.maxUniformBufferBindingSize,
      limits.maxComputeWorkgroupStorageSize,
      Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
      hasSubgroups ? (info.subgroupMinSize ?? 0) : 0,
      Number(features.has('shader-f16')),
    ];
    return { name, numbers: numbers.map((number) => Math.min(number, 2 ** 32 - 1)) };
  },
};

addToLibrary({
  $kilnWebGPU: kilnWebGPU,
  $kilnWebGPU__deps: ['$kilnGpuHost', '$kilnWake'],
  $kilnWebGPU__postset: 'kilnWebGPU.start();',

  kiln_webgpu_release__deps: ['$kilnWebGPU'],
  /** @param {number} handle */
  kiln_webgpu_release: (handle) => {
    const share = kilnWebGPU.held.get(handle);
    if (share && !--share.count) kilnWebGPU.held.delete(handle);
  },

  kiln_webgpu_find__deps: ['$kilnWebGPU'],
  kiln_webgpu_find: () => kilnWebGPU.request(kilnWebGPU.findAdapter),

  kiln_webgpu_open__deps: ['$kilnWebGPU'],
  kiln_webgpu_open: () => kilnWebGPU.request(kilnWebGPU.openDevice),

  kiln_webgpu_adopt__deps: ['$kilnWebGPU'],
  /** @param {number} device */
  kiln_webgpu_adopt: (device) => kilnWebGPU.adopt(kilnWebGPU.get(device)),

  kiln_webgpu_is_settled__deps: ['$kilnWebGPU'],
  /** @param {number} request */
  kiln_webgpu_is_settled: (request) => kilnWebGPU.get(request).isSettled,

  kiln_webgpu_refusal__deps: ['$kilnWebGPU', '$stringToNewUTF8'],
  /** @param {number} request */
  kiln_webgpu_refusal: (request) => stringToNewUTF8(kilnWebGPU.get(request).refusal ?? ''),

  kiln_webgpu_describe__deps: ['$kilnWebGPU', '$stringToNewUTF8'],
  /**
   * @param {number} request
   * @param {number} description
   */
  kiln_webgpu_describe: (request, description) => {
    const { name, numbers } = kilnWebGPU.describe(kilnWebGPU.get(request).found);
    HEAPU32.set(numbers, description >>> 2);
    return stringToNewUTF8(name);
  },

  kiln_webgpu_create_queue__deps: ['$KilnQueue', '$kilnWebGPU'],
  /** @param {number} request */
  kiln_webgpu_create_queue: (request) => {
    const queue = new KilnQueue(kilnWebGPU.get(request).found);
    kilnWebGPU.queues.push(queue);
    return kilnWebGPU.hold(queue);
  },

  kiln_webgpu_close_queue__deps: ['$kilnWebGPU'],
  /** @param {number} handle */
  kiln_webgpu_close_queue: (handle) => {
    /** @type {KilnQueue} */
    const queue = kilnWebGPU.get(handle);
    kilnWebGPU.queues = kilnWebGPU.queues.filter((other) => other !== queue);
    queue.catchUp(!kilnWebGPU.unshared.has(queue.device));
    if (kilnWebGPU.unshared.has(queue.device)) queue.device.destroy();
    else queue.ring.destroy();
  },

  kiln_webgpu_device__deps: ['$kilnWebGPU'],
  /** @param {number} queue */
  kiln_webgpu_device: (queue) => kilnWebGPU.hold(kilnWebGPU.get(queue).device),

  kiln_webgpu_device_queue__deps: ['$kilnWebGPU'],
  /** @param {number} queue */
  kiln_webgpu_device_queue: (queue) => kilnWebGPU.hold(kilnWebGPU.get(queue).device.queue),
});
