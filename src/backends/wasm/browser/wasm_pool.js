// The page's side of the wasm back end: one accelerator's memory and workers. pool.hpp describes the
// functions that C++ calls, and wasm_worker.js the commands.

/**
 * A copy to the program's own memory, which the page makes when the leader has come that far. The
 * bytes are those that the leader sends back, unless `from` says where they are in shared memory.
 * @typedef {{to: WasmPlace, from?: WasmPlace, length: number, count: number}} WasmRead
 *
 * Commands that go to the leader in one message, and the time when it finished them.
 * @typedef {{commands: WasmCommand[], given: ArrayBufferLike[], reads: WasmRead[], time?: number}}
 *   WasmBatch
 */

const KilnWasmPool = class {
  /**
   * @param {number} size the most workers
   * @param {boolean} shared
   */
  constructor(size, shared) {
    this.size = size;
    this.shared = shared;
    /** @type {KilnWorker[]} */
    this.workers = [];
    /**
     * Unless it is shared, the leader has the real one. This one is then never touched: it shows at
     * once whether the browser allows a size.
     * @type {WebAssembly.Memory | undefined}
     */
    this.memory = undefined;
    /** @type {WebAssembly.MemoryDescriptor} */
    this.limits = { initial: 1 };
    this.pages = 1;
    this.board = new (shared ? SharedArrayBuffer : ArrayBuffer)(128);

    /** @type {WasmBatch} */
    this.batch = { commands: [], given: [], reads: [] };
    /** @type {WasmBatch[]} Those that the leader has not finished. */
    this.sent = [];
    /** How many of those it has. The others wait for the page to read shared memory. */
    this.posted = 0;

    this.failure = '';
    this.lacksMemory = false;
    this.ending = new AbortController();
  }

  /** A device that is short of addresses may refuse the largest limit. */
  createMemory(maximum = 1 << 16) {
    const leastLimit = 1 << 12;
    try {
      this.limits = { initial: 1, maximum, shared: this.shared };
      this.memory = new WebAssembly.Memory(this.limits);
    } catch (error) {
      if (maximum === leastLimit) throw error;
      this.createMemory(maximum / 2);
    }
  }

  /** @param {number} pages */
  grow(pages) {
    try {
      if (!this.memory) this.createMemory();
      this.memory?.grow(pages - this.memory.grow(0));
    } catch {
      return false;
    }
    this.pages = pages;
    return true;
  }

  /** @param {number} count */
  hire(count) {
    try {
      while (!this.failure && this.workers.length < Math.min(count, this.size)) this.startWorker();
    } catch (error) {
      this.fail(`a worker could not start: ${error}`);
    }
  }

  startWorker() {
    if (!this.memory) this.createMemory();
    const number = this.workers.length;
    const worker = kilnStartWorker(kilnWasm.script, `kiln ${number}`);
    worker.hold(false);
    this.workers.push(worker);
    const { signal } = this.ending;
    // Node.js has an event for a worker's death.
    const lock = globalThis.Worker ? `kiln ${crypto.getRandomValues(new Uint32Array(4))}` : '';

    // Counting ticks, rather than the time, allows for a page that was frozen or busy.
    let secondsLeft = 15;
    const timer = setInterval(() => {
      if (signal.aborted) clearInterval(timer);
      else if (--secondsLeft === 0) this.fail('a worker did not start');
    }, 1000);
    Object(timer).unref?.();

    worker.onerror = (event) => {
      event.preventDefault();
      const hint = "it could not start. The page's Content-Security-Policy must allow blob: workers";
      this.fail(`a worker failed: ${event.message ?? hint}`);
    };
    worker.onmessageerror = () => this.fail("a worker's message was lost");
    worker.onmessage = (/** @type {{data: WasmReport}} */ { data }) => {
      if (signal.aborted) return;
      if (data.kind === 'done') return this.finishBatch(data.time, data.read);
      if (data.kind === 'failed') return this.fail(data.reason, data.lacksMemory);
      clearInterval(timer);
      if (!data.holdsLock) return;
      navigator.locks.request(lock, { signal }, () => this.fail('a worker died')).catch(() => {});
    };
    const { limits, board } = this;
    /** @type {WasmStart} */
    const start = { number, lock, limits, board, memory: this.shared ? this.memory : undefined };
    worker.postMessage(start);
  }

  /**
   * An idle leader gets a command at once. A busy one gets them in batches, which cost less.
   * @param {WasmCommand} command
   */
  add(command) {
    const longestBatch = 256;
    const length = this.batch.commands.push(command);
    if (length >= longestBatch || !this.isBusy()) this.send();
    else if (length === 1) queueMicrotask(() => this.batch.commands.length > 0 && this.send());
  }

  isBusy() {
    return this.sent.some(({ commands, reads }) => commands.length + reads.length > 0);
  }

  send() {
    this.sent.push(this.batch);
    this.batch = { commands: [], given: [], reads: [] };
    this.hire(1);
    this.post();
  }

  post() {
    while (this.posted < this.sent.length && !this.sent[this.posted - 1]?.reads.at(-1)?.from) {
      const { commands, given } = this.sent[this.posted++];
      this.workers[0]?.postMessage({ pages: this.pages, commands }, given);
    }
    this.workers[0]?.hold(this.sent.length > 0);
  }

  /**
   * The batch that ends with the latest command. An idle leader gets an empty one, for its time. One
   * that has not started is not started for this: its clock will count from zero.
   * @returns {{time?: number}}
   */
  mark() {
    if (this.workers.length === 0) return { time: 0 };
    if (this.batch.commands.length > 0 || this.sent.length === 0) this.send();
    return this.sent[this.sent.length - 1];
  }

  /**
   * @param {number} time
   * @param {Uint8Array[]} read
   */
  finishBatch(time, read) {
    const [batch] = this.sent.splice(0, 1);
    batch.reads.forEach(({ to, from, length, count }, index) => {
      const source = from
        ? { bytes: this.sharedBytes(), ...from }
        : { bytes: read[index], start: 0, pitch: length };
      kilnCopyRuns({ bytes: HEAPU8, ...to }, source, length, count);
    });
    --this.posted;
    this.post();
    batch.time = time;
    kilnWake();
  }

  sharedBytes() {
    return new Uint8Array(/** @type {WebAssembly.Memory} */ (this.memory).buffer);
  }

  /** The device's bytes, if the page can reach them and no work is outstanding. */
  idleBytes() {
    const isIdle = this.batch.commands.length === 0 && !this.isBusy();
    return isIdle && this.shared ? this.sharedBytes() : undefined;
  }

  /**
   * Bytes that go to the leader with the next command.
   * @param {number} length
   * @param {number} count
   * @returns {WasmRuns | undefined} nothing if the page has no room for them
   */
  parcel(length, count) {
    try {
      const bytes = new Uint8Array(length * count);
      this.batch.given.push(bytes.buffer);
      return { bytes, start: 0, pitch: length };
    } catch {
      return undefined;
    }
  }

  /**
   * @param {WasmPlace} to
   * @param {WasmPlace} from in the program's memory
   * @param {number} length
   * @param {number} count
   */
  write(to, from, length, count) {
    const bytes = this.idleBytes();
    const target = bytes ? { bytes, ...to } : this.parcel(length, count);
    if (!target) return false;
    kilnCopyRuns(target, { bytes: HEAPU8, ...from }, length, count);
    if (!bytes) this.add({ kind: 'copy', to, from: target, length, count });
    return true;
  }

  /**
   * @param {WasmPlace} to in the program's memory
   * @param {WasmPlace} from
   * @param {number} length
   * @param {number} count
   */
  read(to, from, length, count) {
    const bytes = this.idleBytes();
    if (bytes) {
      kilnCopyRuns({ bytes: HEAPU8, ...to }, { bytes, ...from }, length, count);
      return true;
    }
    // From this size on, a second copy costs more than a pause in the leader's work.
    const leastReadInPlace = 1 << 18;
    if (this.shared && length * count >= leastReadInPlace) {
      this.batch.reads.push({ to, from, length, count });
      this.send();
      return true;
    }
    const parcel = this.parcel(length, count);
    if (!parcel) return false;
    this.batch.reads.push({ to, length, count });
    this.add({ kind: 'copy', to: parcel, from, length, count });
    return true;
  }

  /** @param {string} reason */
  fail(reason, lacksMemory = false) {
    if (this.ending.signal.aborted) return;
    this.failure = reason;
    this.lacksMemory = lacksMemory;
    this.close();
    kilnWake();
  }

  /** Chromium takes seconds to end a worker that is busy or waiting, so they are asked too. */
  close() {
    this.ending.abort();
    const [unclaimed, unfinished, closed] = [0, 1, 2];
    const words = new Int32Array(this.board);
    Atomics.store(words, closed, 1);
    for (const awaited of [unclaimed, unfinished]) {
      Atomics.store(words, awaited, -1);
      Atomics.notify(words, awaited);
    }
    for (const worker of this.workers.splice(0)) worker.terminate();
    this.size = 0;
    this.memory = undefined;
  }
};

const kilnWasm = {
  /** The workers' script, which the link fills in. */
  script: '',
  /** @type {Promise<void> | null} */
  featureTests: null,
  features: -1,
  latestPool: 0,
  latestMark: 0,
  /** @type {Record<number, KilnWasmPool>} */
  pools: {},
  /** @type {Map<number, {time?: number}>} */
  marks: new Map(),
};

/**
 * Addresses and sizes come from C++ as signed numbers.
 * @param {number} start
 * @param {number} pitch
 */
const kilnPlace = (start, pitch) => ({ start: start >>> 0, pitch: pitch >>> 0 });

/** @typedef {(...parameters: number[]) => number | boolean | void} WasmImport */

/** @type {Record<string, WasmImport>} */
const kilnWasmImports = {
  kiln_wasm_cores: () =>
    globalThis.Worker ? navigator.hardwareConcurrency || 1 : (kilnNodeModule('os')?.availableParallelism() ?? 0),
  // Node.js needs no isolation, and WebKitGTK has no SharedArrayBuffer even with it.
  kiln_wasm_can_share_memory: () => Boolean(globalThis.SharedArrayBuffer) && globalThis.crossOriginIsolated !== false,
  kiln_wasm_features: () => {
    kilnWasm.featureTests ??= kilnTestFeatures().then((features) => {
      kilnWasm.features = features;
      kilnWake();
    });
    return kilnWasm.features;
  },
  kiln_wasm_complaint: (code, length, text, room) => {
    const bytes = HEAPU8.slice(code >>> 0, (code >>> 0) + length);
    try {
      // Validating is quicker, but only compiling gives the reason.
      if (!WebAssembly.validate(bytes)) new WebAssembly.Module(bytes);
    } catch (error) {
      stringToUTF8(`${error}`, text >>> 0, room);
    }
  },

  kiln_wasm_open: (workers, shared) => {
    kilnWasm.pools[++kilnWasm.latestPool] = new KilnWasmPool(workers, Boolean(shared));
    return kilnWasm.latestPool;
  },
  kiln_wasm_close: (id) => {
    kilnWasm.pools[id].close();
    delete kilnWasm.pools[id];
  },
  kiln_wasm_failure: (id, text, room) => {
    const { failure, lacksMemory } = kilnWasm.pools[id];
    if (!failure) return 0;
    stringToUTF8(failure, text >>> 0, room);
    return lacksMemory ? 2 : 1;
  },

  kiln_wasm_grow: (id, pages) => kilnWasm.pools[id].grow(pages),
  kiln_wasm_zero: (id, start, length) =>
    kilnWasm.pools[id].add({ kind: 'zero', start: start >>> 0, length: length >>> 0 }),
  kiln_wasm_copy: (id, direction, target, toPitch, source, fromPitch, length, count) => {
    const pool = kilnWasm.pools[id];
    const [to, from] = [kilnPlace(target, toPitch), kilnPlace(source, fromPitch)];
    [length, count] = [length >>> 0, count >>> 0];
    if (direction === 1) return pool.write(to, from, length, count);
    if (direction === 2) return pool.read(to, from, length, count);
    pool.add({ kind: 'copy', to, from, length, count });
    return true;
  },
  kiln_wasm_launch: (id, numbers, bytes, length) => {
    const pool = kilnWasm.pools[id];
    const job = Array.from(HEAPF64.subarray(numbers >>> 3, (numbers >>> 3) + 8));
    pool.add({ kind: 'launch', job, parameters: HEAPU8.slice(bytes >>> 0, (bytes >>> 0) + length) });
    pool.hire(Math.ceil(job[0] / job[1]));
  },

  kiln_wasm_mark: (id) => {
    kilnWasm.latestMark = (kilnWasm.latestMark + 1) | 0;
    kilnWasm.marks.set(kilnWasm.latestMark, kilnWasm.pools[id].mark());
    return kilnWasm.latestMark;
  },
  kiln_wasm_time_of: (mark) => kilnWasm.marks.get(mark)?.time ?? -1,
  kiln_wasm_forget: (mark) => kilnWasm.marks.delete(mark),
};

addToLibrary({
  $KilnWasmPool: KilnWasmPool,
  $KilnWasmPool__deps: ['$kilnCopyRuns', '$kilnStartWorker', '$kilnWake', '$kilnWasm'],
  $kilnWasm: kilnWasm,
  $kilnWasm__postset: () => `kilnWasm.script = ${kilnScriptLiteral(kilnWorkerMain, kilnCopyRuns)}`,
  $kilnPlace: kilnPlace,
  ...kilnWasmImports,
  kiln_wasm_features__deps: ['$kilnTestFeatures', '$kilnWake', '$kilnWasm'],
  kiln_wasm_cores__deps: ['$kilnNodeModule'],
  // No other function is of use without this one, so it asks for all that they need.
  kiln_wasm_open__deps: ['$KilnWasmPool', '$kilnPlace', '$kilnWasm', '$stringToUTF8'],
});
