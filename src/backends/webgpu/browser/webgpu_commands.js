// The calls of Gpu, in gpu.hpp. Each takes the handle of a KilnQueue first.

/**
 * @typedef {object} KilnPipeline
 * @property {GPUBindGroupLayout} layout
 * @property {number[]} bindings
 * @property {GPUComputePipeline} [compiled]
 */
/** @typedef {{entries: GPUBindGroupEntry[], needs: object[], made?: GPUBindGroup}} KilnBindGroup */

const kilnCommands = {
  /**
   * @param {number} handle
   * @returns {KilnQueue}
   */
  queue: (handle) => kilnWebGPU.get(handle),

  /**
   * @param {number} address
   * @param {number} size
   */
  bytesAt: (address, size) => HEAPU8.subarray(address >>> 0, (address >>> 0) + (size >>> 0)),

  /**
   * A command that names a bad object is left out, since it would spoil its whole batch.
   * @param {KilnQueue} queue
   * @param {object[]} objects
   */
  areGood(queue, objects) {
    for (const object of objects) {
      const failure = queue.failures.get(object);
      if (!failure) continue;
      queue.report(failure);
      return false;
    }
    return true;
  },

  /**
   * Runs a command in its turn, unless one of the buffers is bad.
   * @param {number} handle
   * @param {number[]} buffers
   * @param {(queue: KilnQueue, ...buffers: GPUBuffer[]) => void} command
   */
  run(handle, buffers, command) {
    const queue = kilnCommands.queue(handle);
    const objects = buffers.map(kilnWebGPU.get);
    queue.run(() => kilnCommands.areGood(queue, objects) && command(queue, ...objects));
  },

  /**
   * Holds later commands back until it is known whether the object is good.
   * @param {KilnQueue} queue
   * @param {object} object
   * @param {Promise<KilnFailure | null>} check
   * @param {() => void} [hurry]
   */
  awaitVerdict(queue, object, check, hurry) {
    const verdict = check.then((failure) => failure && queue.failures.set(object, failure));
    queue.holdFor(verdict, hurry);
  },

  /**
   * @param {GPUDevice} device
   * @param {KilnPipeline} pipeline
   * @param {GPUComputePipelineDescriptor} descriptor
   * @returns {Promise<KilnFailure | null>}
   */
  compile: async (device, pipeline, descriptor) => {
    try {
      pipeline.compiled = await device.createComputePipelineAsync(descriptor);
      return null;
    } catch (error) {
      const { messages } = await descriptor.compute.module.getCompilationInfo();
      const lines = messages.map((line) => `${line.lineNum}:${line.linePos} ${line.message}`);
      const log = lines.join('\n') || /** @type {Error} */ (error).message;
      return { kind: 0, message: `WebGPU could not compile kernel '${descriptor.label}': ${log}` };
    }
  },

  /**
   * @param {KilnQueue} queue
   * @param {KilnPipeline} pipeline
   * @param {KilnBindGroup} group
   * @param {Uint8Array} bytes
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  dispatch(queue, pipeline, group, bytes, x, y, z) {
    if (!kilnCommands.areGood(queue, group.needs)) return;
    if (!group.made) {
      queue.check("bind a kernel's buffers", () => {
        group.made = queue.device.createBindGroup({
          layout: pipeline.layout,
          entries: group.entries,
        });
      });
    }
    if (pipeline.compiled && group.made) {
      queue.dispatch(pipeline.compiled, group.made, bytes, x, y, z);
    }
  },
};

const kilnCommandCalls = {
  /** @param {number} handle */
  kiln_webgpu_is_lost: (handle) => kilnCommands.queue(handle).loss !== null,

  /** @param {number} handle */
  kiln_webgpu_loss: (handle) => stringToNewUTF8(kilnCommands.queue(handle).loss ?? ''),

  /** @type {(handle: number, size: number, usage: number) => number} */
  kiln_webgpu_create_buffer: (handle, size, usage) => {
    const queue = kilnCommands.queue(handle);
    let buffer = {};
    const check = queue.attempt(`allocate ${size} bytes`, () => {
      buffer = queue.device.createBuffer({ size, usage });
    });
    // Waiting for the answer is worth it only where there may well be no room.
    if (size >= 64 << 20) kilnCommands.awaitVerdict(queue, buffer, check);
    queue.run(() => queue.report(check));
    return kilnWebGPU.hold(buffer);
  },

  /** @type {(handle: number, buffer: number) => void} */
  kiln_webgpu_destroy_buffer: (handle, buffer) => {
    const queue = kilnCommands.queue(handle);
    const object = kilnWebGPU.get(buffer);
    queue.run(() => queue.destroy(object));
  },

  /** @type {(buffer: number, sizeAndUsage: number) => number} */
  kiln_webgpu_hold_buffer: (buffer, sizeAndUsage) => {
    const object = kilnWebGPU.get(buffer);
    if (!kilnGpuHost.is(object, 'GPUBuffer')) return 0;
    HEAPF64.set([object.size, object.usage], sizeAndUsage >>> 3);
    return kilnWebGPU.hold(object);
  },

  /**
   * Only a use of a buffer tells whose it is.
   * @type {(handle: number, buffer: number) => number}
   */
  kiln_webgpu_vet_buffer: (handle, buffer) => {
    const queue = kilnCommands.queue(handle);
    const { device } = queue;
    const object = kilnWebGPU.get(buffer);
    /** @type {KilnRequest} */
    const request = { isSettled: false };
    const check = queue.attempt('use it', () => {
      const layout = device.createBindGroupLayout({
        entries: [{ binding: 0, visibility: /* COMPUTE */ 4, buffer: { type: 'storage' } }],
      });
      const resource = { buffer: object, size: 4 };
      device.createBindGroup({ layout, entries: [{ binding: 0, resource }] });
    });
    const explained = check.then((failure) => {
      request.isSettled = true;
      kilnWake();
      if (!failure) return null;
      request.refusal =
        'the borrowed GPUBuffer belongs to another device, or is invalid. Create it on the ' +
        `device that native_device gives, or adopt its device. ${failure.message}`;
      return { kind: 2, message: request.refusal };
    });
    kilnCommands.awaitVerdict(queue, object, explained, () => queue.report(explained));
    return kilnWebGPU.hold(request);
  },

  /** @type {(handle: number, name: number, source: number, bindings: number, count: number) => number} */
  kiln_webgpu_create_pipeline: (handle, name, source, bindings, count) => {
    const queue = kilnCommands.queue(handle);
    const { device } = queue;
    /** @type {GPUBufferBindingType[]} */
    const types = ['uniform', 'read-only-storage', 'storage'];
    const entries = Array.from({ length: count }, (_, index) => {
      const [binding, kind] = HEAPU32.subarray((bindings >>> 2) + 2 * index);
      const buffer = { type: types[kind], hasDynamicOffset: kind === 0 };
      return { binding, visibility: /* COMPUTE */ 4, buffer };
    });
    const pipeline = /** @type {KilnPipeline} */ ({
      bindings: entries.map((entry) => entry.binding),
    });
    const label = UTF8ToString(name);
    const descriptor = /** @type {GPUComputePipelineDescriptor} */ ({ label });
    // The pipeline fails if any of this does, and has the better message.
    queue.attempt('', () => {
      pipeline.layout = device.createBindGroupLayout({ entries });
      descriptor.layout = device.createPipelineLayout({ bindGroupLayouts: [pipeline.layout] });
      descriptor.compute = {
        module: device.createShaderModule({ label, code: UTF8ToString(source) }),
      };
    });
    const check = kilnCommands.compile(device, pipeline, descriptor);
    kilnCommands.awaitVerdict(queue, pipeline, check, () =>
      queue.check(`compile kernel '${label}'`, () => {
        pipeline.compiled = device.createComputePipeline(descriptor);
      }),
    );
    return kilnWebGPU.hold(pipeline);
  },

  /** @type {(handle: number, pipeline: number, ranges: number) => number} */
  kiln_webgpu_create_bind_group: (handle, pipeline, ranges) => {
    /** @type {KilnPipeline} */
    const program = kilnWebGPU.get(pipeline);
    const entries = program.bindings.map((binding, index) => {
      const [buffer, size] = HEAPU32.subarray((ranges >>> 2) + 2 * index);
      const object = buffer ? kilnWebGPU.get(buffer) : kilnCommands.queue(handle).ring;
      return { binding, resource: { buffer: object, size } };
    });
    const needs = [program, ...entries.map((entry) => entry.resource.buffer)];
    return kilnWebGPU.hold({ entries, needs });
  },

  /** @type {(handle: number, pipeline: number, group: number, address: number, size: number, x: number, y: number, z: number) => void} */
  kiln_webgpu_dispatch: (handle, pipeline, group, address, size, x, y, z) => {
    const queue = kilnCommands.queue(handle);
    const [program, buffers] = [kilnWebGPU.get(pipeline), kilnWebGPU.get(group)];
    const view = kilnCommands.bytesAt(address, size);
    const bytes = queue.backlog.length ? view.slice() : view;
    queue.run(() => kilnCommands.dispatch(queue, program, buffers, bytes, x, y, z));
  },

  /** @type {(handle: number, to: number, toOffset: number, from: number, fromOffset: number, size: number) => void} */
  kiln_webgpu_copy: (handle, to, toOffset, from, fromOffset, size) =>
    kilnCommands.run(handle, [to, from], (queue, destination, source) =>
      queue.encoder().copyBufferToBuffer(source, fromOffset, destination, toOffset, size),
    ),

  /** @type {(handle: number, buffer: number, offset: number, size: number) => void} */
  kiln_webgpu_clear: (handle, buffer, offset, size) =>
    kilnCommands.run(handle, [buffer], (queue, object) =>
      queue.encoder().clearBuffer(object, offset, size),
    ),

  /** @type {(handle: number, to: number, offset: number, address: number, size: number) => void} */
  kiln_webgpu_write: (handle, to, offset, address, size) => {
    const view = kilnCommands.bytesAt(address, size);
    const bytes = kilnCommands.queue(handle).backlog.length ? view.slice() : view;
    kilnCommands.run(handle, [to], (queue, buffer) => {
      queue.submit(); // A write goes ahead of whatever is not yet submitted.
      queue.check('upload', () => queue.device.queue.writeBuffer(buffer, offset, bytes));
    });
  },

  /** @type {(handle: number, from: number, offset: number, size: number) => number} */
  kiln_webgpu_read: (handle, from, offset, size) => {
    /** @type {KilnReadback} */
    const readback = {};
    kilnCommands.run(handle, [from], (queue, source) =>
      queue.read(readback, source, offset, size),
    );
    return kilnWebGPU.hold(readback);
  },

  /** @type {(copy: number, offset: number, address: number, size: number) => void} */
  kiln_webgpu_fetch: (copy, offset, address, size) => {
    /** @type {KilnReadback} */
    const { bytes } = kilnWebGPU.get(copy);
    if (bytes) HEAPU8.set(bytes.subarray(offset, offset + size), address >>> 0);
  },

  /** @param {number} copy */
  kiln_webgpu_drop_copy: (copy) => {
    /** @type {KilnReadback} */
    const { bytes, buffer } = kilnWebGPU.get(copy);
    // One that is still on its way is left to the collector.
    if (bytes) buffer?.destroy();
  },

  /** @param {number} handle */
  kiln_webgpu_flush: (handle) => kilnCommands.queue(handle).catchUp(true),

  /** @param {number} handle */
  kiln_webgpu_has_clock: (handle) => kilnCommands.queue(handle).timestamps !== null,

  /** @type {(handle: number, isTimed: number) => number} */
  kiln_webgpu_fence: (handle, isTimed) => {
    const queue = kilnCommands.queue(handle);
    const fence = { isPassed: false, seconds: 0, errorCount: 0 };
    queue.run(() => queue.placeFence(fence, Boolean(isTimed)));
    return kilnWebGPU.hold(fence);
  },

  /** @type {(fence: number, secondsAndErrors: number) => boolean} */
  kiln_webgpu_poll: (fence, secondsAndErrors) => {
    /** @type {KilnFence} */
    const { isPassed, seconds, errorCount } = kilnWebGPU.get(fence);
    HEAPF64.set([seconds, errorCount], secondsAndErrors >>> 3);
    return isPassed;
  },

  /** @param {number} handle */
  kiln_webgpu_error_count: (handle) => kilnCommands.queue(handle).errors.length,

  /** @type {(handle: number, index: number, kind: number) => number} */
  kiln_webgpu_error: (handle, index, kind) => {
    const failure = kilnCommands.queue(handle).errors[index];
    HEAPU32[kind >>> 2] = failure.kind;
    return stringToNewUTF8(failure.message);
  },
};

addToLibrary({
  $kilnCommands: kilnCommands,
  $kilnCommands__deps: ['$UTF8ToString', '$kilnWake', '$kilnWebGPU', '$stringToNewUTF8'],
  ...kilnCommandCalls,
  ...Object.fromEntries(
    Object.keys(kilnCommandCalls).map((name) => [`${name}__deps`, ['$kilnCommands']]),
  ),
});
