// One accelerator's commands, in order and in batches. While a pipeline compiles, or a buffer is yet
// to prove good, later commands wait in a backlog.

/** @typedef {{kind: number, message: string}} KilnFailure its kind is a FailureKind, of imports.hpp */
/** @typedef {{isSettled: boolean, hurry?: () => void}} KilnObstacle */
/** @typedef {{buffer?: GPUBuffer, bytes?: Uint8Array}} KilnReadback */
/** @typedef {{isPassed: boolean, seconds: number, errorCount: number}} KilnFence */

const KilnQueue = class {
  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
    /** @type {string | null} */
    this.loss = null;
    /** @type {((() => void) | KilnObstacle)[]} */
    this.backlog = [];

    /** @type {GPUCommandEncoder | null} */
    this.openEncoder = null;
    /** @type {GPUComputePassEncoder | null} */
    this.pass = null;
    /** @type {GPUComputePipeline | null} */
    this.pipeline = null;
    /** Each dispatch of a batch has its arguments at an offset of its own. */
    this.arguments = new Uint8Array(256 << 10);
    this.argumentBytes = 0;
    this.offsets = new Uint32Array(1);
    const [COPY_SRC, COPY_DST, UNIFORM, QUERY_RESOLVE] = [4, 8, 64, 512]; // Node.js has no GPUBufferUsage.
    this.ring = device.createBuffer({ size: this.arguments.length, usage: UNIFORM | COPY_DST });
    /** @type {GPUBuffer[]} freed, but named by the batch */
    this.doomed = [];

    /** @type {(Promise<KilnFailure | null> | KilnFailure)[]} since the last fence */
    this.checks = [];
    /** @type {KilnFailure[]} */
    this.errors = [];
    /** @type {WeakMap<object, KilnFailure>} of buffers and pipelines that turned out to be bad */
    this.failures = new WeakMap();
    /** @type {KilnReadback[]} */
    this.unmapped = [];
    this.latestFence = Promise.resolve();
    this.clock = device.createBuffer({ size: 8, usage: QUERY_RESOLVE | COPY_SRC });
    this.timestamps = device.features.has('timestamp-query')
      ? device.createQuerySet({ type: 'timestamp', count: 1 })
      : null;
    /** @type {bigint | null} */
    this.firstTicks = null;

    device.lost.then((info) => this.lose(info.message));
  }

  /** @param {string} reason */
  lose(reason) {
    this.loss ??= reason || 'no reason was given';
    this.backlog = [];
    kilnWake();
  }

  /** @param {() => void} command */
  run(command) {
    if (this.backlog.length) this.backlog.push(command);
    else command();
  }

  /**
   * Holds later commands back until a promise is settled, or a flush has called `hurry`.
   * @param {Promise<unknown>} promise
   * @param {() => void} [hurry]
   */
  holdFor(promise, hurry) {
    const obstacle = { isSettled: false, hurry };
    this.backlog.push(obstacle);
    promise.then(() => {
      obstacle.isSettled = true;
      this.catchUp(false);
    });
  }

  /** @param {boolean} isUrgent */
  catchUp(isUrgent) {
    let done = 0;
    for (const entry of this.backlog) {
      if (typeof entry === 'function') entry();
      else if (!entry.isSettled && !isUrgent) break;
      else if (!entry.isSettled) entry.hurry?.();
      ++done;
    }
    this.backlog.splice(0, done);
    this.submit();
  }

  /**
   * Gives the first error in some calls, which the page then does not hear of.
   * @param {string} action
   * @param {() => void} calls
   * @returns {Promise<KilnFailure | null>}
   */
  async attempt(action, calls) {
    const { device } = this;
    device.pushErrorScope('validation');
    device.pushErrorScope('out-of-memory');
    let thrown = null;
    try {
      calls();
    } catch (error) {
      thrown = /** @type {Error} */ (error);
    }
    const scopes = [device.popErrorScope(), device.popErrorScope()];
    const [full, invalid] = await Promise.all(scopes.map((scope) => scope.catch(() => null)));
    const error = thrown ?? full ?? invalid;
    return error && { kind: full ? 1 : 0, message: `WebGPU could not ${action}: ${error.message}` };
  }

  /**
   * The same, for the next fence to report.
   * @param {string} action
   * @param {() => void} calls
   */
  check(action, calls) {
    this.report(this.attempt(action, calls));
  }

  /**
   * For the next fence to report. A page may run for ever without one, so a failure that no fence
   * has come for goes to the console too.
   * @param {Promise<KilnFailure | null> | KilnFailure} check
   */
  async report(check) {
    if (this.checks.at(-1) === check) return;
    if (this.checks.length > 256) this.checks = [this.firstFailure(this.checks)];
    this.checks.push(check);
    const { latestFence } = this;
    const failure = await check;
    if (failure && latestFence === this.latestFence) console.warn(`kiln: ${failure.message}`);
  }

  /** For a command outside any pass. */
  encoder() {
    this.pass?.end();
    this.pass = this.pipeline = null;
    if (!this.openEncoder) {
      this.openEncoder = this.device.createCommandEncoder();
      queueMicrotask(() => this.submit());
    }
    return this.openEncoder;
  }

  /**
   * @param {GPUComputePipeline} pipeline
   * @param {GPUBindGroup} group
   * @param {Uint8Array} bytes
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  dispatch(pipeline, group, bytes, x, y, z) {
    if (this.argumentBytes + bytes.length > this.arguments.length) this.submit();
    const pass = this.pass ?? this.encoder().beginComputePass();
    this.pass = pass;
    if (pipeline !== this.pipeline) pass.setPipeline((this.pipeline = pipeline));
    this.offsets[0] = this.argumentBytes;
    this.arguments.set(bytes, this.argumentBytes);
    this.argumentBytes += (bytes.length + 255) & ~255;
    pass.setBindGroup(0, group, this.offsets, 0, bytes.length ? 1 : 0);
    pass.dispatchWorkgroups(x, y, z);
  }

  submit() {
    if (!this.openEncoder) return;
    const { queue } = this.device;
    this.check('run a batch of work', () => {
      if (this.argumentBytes) queue.writeBuffer(this.ring, 0, this.arguments, 0, this.argumentBytes);
      queue.submit([this.encoder().finish()]);
    });
    this.openEncoder = null;
    this.argumentBytes = 0;
    for (const buffer of this.doomed.splice(0)) buffer.destroy();
  }

  /** @param {(Promise<KilnFailure | null> | KilnFailure)[]} checks */
  async firstFailure(checks) {
    return (await Promise.all(checks)).find(Boolean) ?? null;
  }

  /** @param {GPUBuffer} buffer */
  destroy(buffer) {
    if (this.openEncoder) this.doomed.push(buffer);
    else buffer.destroy();
  }

  /**
   * @param {KilnReadback} readback
   * @param {GPUBuffer} source
   * @param {number} offset
   * @param {number} size
   */
  read(readback, source, offset, size) {
    const usage = /* MAP_READ */ 1 | /* COPY_DST */ 8;
    this.check(`download ${size} bytes`, () => {
      readback.buffer = this.device.createBuffer({ size, usage });
      this.encoder().copyBufferToBuffer(source, offset, readback.buffer, 0, size);
    });
    this.unmapped.push(readback);
  }

  /**
   * A map is the fence, since `onSubmittedWorkDone` also resolves for work that was lost.
   * @param {KilnFence} fence
   * @param {boolean} isTimed
   */
  placeFence(fence, isTimed) {
    const querySet = isTimed ? this.timestamps : null;
    if (querySet) {
      this.encoder()
        .beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: 0 } })
        .end();
      this.encoder().resolveQuerySet(querySet, 0, 1, this.clock, 0);
    }
    /** @type {KilnReadback} */
    const own = {};
    this.read(own, this.clock, 0, 8);
    this.submit();

    /** @type {Promise<void>[]} */
    let maps = [];
    this.check('download', () => {
      maps = this.unmapped.splice(0).map(async (readback) => {
        if (!readback.buffer) throw new Error('it could not be made');
        await readback.buffer.mapAsync(/* READ */ 1);
        readback.bytes = new Uint8Array(readback.buffer.getMappedRange());
      });
    });
    const checks = this.firstFailure(this.checks.splice(0));
    const settled = Promise.all([checks, Promise.allSettled(maps), this.latestFence]);
    this.latestFence = settled.then(([failure, mapped]) => {
      if (!own.bytes) return this.lose('its work was abandoned');
      const refused = mapped.find((map) => map.status === 'rejected');
      failure ??= refused ? { kind: 1, message: `WebGPU could not download: ${refused.reason}` } : null;
      if (failure) this.errors.push(failure);
      fence.errorCount = this.errors.length;
      fence.seconds = querySet ? this.secondsIn(own.bytes) : performance.now() / 1e3;
      fence.isPassed = true;
      own.buffer?.destroy();
      kilnWake();
    });
  }

  /**
   * From the first that is seen, since a double is too coarse for the nanoseconds since 1970.
   * @param {Uint8Array} timestamp
   */
  secondsIn(timestamp) {
    const ticks = new BigUint64Array(timestamp.buffer)[0];
    return Number(ticks - (this.firstTicks ??= ticks)) / 1e9;
  }
};

addToLibrary({ $KilnQueue: KilnQueue, $KilnQueue__deps: ['$kilnWake'] });
