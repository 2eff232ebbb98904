// What runs on the wasm back end's workers. wasm_pool.js makes a script from the text of these functions,
// so they use nothing from outside themselves, and a page has no further file to serve.
//
// The first worker, the leader, does the page's commands in order. It cuts a large launch into
// chunks, which it and the helpers claim one at a time until none is left.

/**
 * Runs of bytes, each a pitch after the last.
 * @typedef {{bytes: Uint8Array, start: number, pitch: number}} WasmRuns
 *
 * The same in the device's memory.
 * @typedef {{start: number, pitch: number}} WasmPlace
 *
 * A launch, in the order of `Job` in pool.hpp.
 * @typedef {number[] | Float64Array} WasmJob
 *
 * @typedef {{kind: 'zero', start: number, length: number}
 *   | {kind: 'copy', to: WasmPlace | WasmRuns, from: WasmPlace | WasmRuns, length: number,
 *      count: number}
 *   | {kind: 'launch', job: WasmJob, parameters: Uint8Array}} WasmCommand
 *
 * A worker's first message. Without `memory`, it makes one of its own. `lock` may be empty.
 * @typedef {{number: number, lock: string, limits: WebAssembly.MemoryDescriptor,
 *   memory?: WebAssembly.Memory, board: ArrayBufferLike}} WasmStart
 *
 * `read` has the bytes of each copy to the page.
 * @typedef {{kind: 'started', holdsLock: boolean}
 *   | {kind: 'done', time: number, read: Uint8Array[]}
 *   | {kind: 'failed', reason: string, lacksMemory: boolean}} WasmReport
 */

/**
 * @param {WasmRuns} to
 * @param {WasmRuns} from
 * @param {number} length of a run
 * @param {number} count of runs
 */
const kilnCopyRuns = (to, from, length, count) => {
  const shortestWorthACall = 32;
  for (let run = 0; run < count; ++run) {
    const target = to.start + run * to.pitch;
    const source = from.start + run * from.pitch;
    if (length < shortestWorthACall) {
      for (let at = 0; at < length; ++at) to.bytes[target + at] = from.bytes[source + at];
    } else if (to.bytes === from.bytes) {
      to.bytes.copyWithin(target, source, source + length);
    } else {
      to.bytes.set(from.bytes.subarray(source, source + length), target);
    }
  }
};

/** @param {typeof kilnCopyRuns} copyRuns */
const kilnWorkerMain = (copyRuns) => {
  // The board starts with these words, and the job follows them.
  const [unclaimed, unfinished, closed] = [0, 1, 2];
  const jobOffset = 16;
  const pageBytes = 1 << 16;

  /** @type {WasmStart} */
  let start;
  /** @type {WebAssembly.Memory} */
  let memory;
  /** @type {Uint8Array} */
  let bytes;
  /** @type {Int32Array} */
  let words;
  /** @type {Float64Array} */
  let postedJob;
  /** @type {Map<number, (begin: number, end: number, data: number, stack: number) => void>} */
  const programs = new Map();
  const zeros = new Uint8Array(pageBytes);
  let isGrowing = false;

  /**
   * @param {WasmReport} message
   * @param {Uint8Array[]} given
   */
  const report = (message, given = []) =>
    postMessage(message, { transfer: given.map((array) => array.buffer) });

  /** Growing by nothing shows a worker what others have added. */
  const grow = (pages = 0) => {
    isGrowing = true;
    memory.grow(Math.max(0, pages - memory.grow(0)));
    isGrowing = false;
    bytes = new Uint8Array(memory.buffer);
  };

  /**
   * @param {number} address
   * @param {number} length
   */
  const compile = (address, length) => {
    grow();
    const module = new WebAssembly.Module(bytes.slice(address, address + length));
    return new WebAssembly.Instance(module, { 'kiln': { 'memory': memory } }).exports['run'];
  };

  /**
   * @param {WasmJob} job
   * @param {number} left how many chunks there are from this one on
   */
  const runChunk = (job, left) => {
    const [count, chunk, program, code, codeLength, data, stacks, stackPitch] = job;
    if (!programs.has(program)) programs.set(program, /** @type {any} */ (compile(code, codeLength)));
    const begin = (Math.ceil(count / chunk) - left) * chunk;
    const stack = stacks + start.number * stackPitch;
    programs.get(program)?.(begin, Math.min(begin + chunk, count), data, stack);
  };

  /** The job cannot change while a chunk of it is unfinished, so it is read after the claim. */
  const claimChunks = () => {
    for (let left; (left = Atomics.load(words, unclaimed)) > 0 && !Atomics.load(words, closed); ) {
      if (Atomics.compareExchange(words, unclaimed, left, left - 1) !== left) continue;
      runChunk(postedJob, left);
      if (Atomics.sub(words, unfinished, 1) === 1) Atomics.notify(words, unfinished);
    }
  };

  const help = () => {
    while (!Atomics.load(words, closed)) {
      claimChunks();
      Atomics.wait(words, unclaimed, 0);
    }
  };

  /**
   * A lone worker runs chunks too, since an engine moves to optimised code only between calls.
   * @param {WasmJob} job
   */
  const launch = (job) => {
    const chunks = Math.ceil(job[0] / job[1]);
    if (chunks === 1 || !start.memory) {
      for (let left = chunks; left > 0; --left) runChunk(job, left);
      return;
    }
    postedJob.set(job);
    Atomics.store(words, unfinished, chunks);
    Atomics.store(words, unclaimed, chunks);
    Atomics.notify(words, unclaimed, chunks - 1);
    claimChunks();
    for (let left; (left = Atomics.load(words, unfinished)) > 0 && !Atomics.load(words, closed); ) {
      Atomics.wait(words, unfinished, left);
    }
  };

  /** @param {{pages: number, commands: WasmCommand[]}} batch */
  const lead = ({ pages, commands }) => {
    if (bytes.length < pages * pageBytes) grow(pages);
    const read = [];
    for (const command of commands) {
      if (command.kind === 'launch') {
        bytes.set(command.parameters, command.job[5]);
        launch(command.job);
      } else if (command.kind === 'copy') {
        const { to, from, length, count } = command;
        copyRuns({ bytes, ...to }, { bytes, ...from }, length, count);
        if ('bytes' in to) read.push(to.bytes);
      } else {
        // On shared memory, this is several times as fast as `fill`.
        for (let done = 0; done < command.length; done += zeros.length) {
          bytes.set(zeros.subarray(0, command.length - done), command.start + done);
        }
      }
    }
    report({ kind: 'done', time: performance.now(), read }, read);
  };

  /**
   * A worker that is ended from outside sends no event, but its lock falls to the page.
   * @returns {Promise<boolean>} whether the browser gave it one
   */
  const takeLock = () =>
    new Promise((resolve) => {
      const hold = () => new Promise(() => resolve(true));
      if (!start.lock || !navigator.locks) resolve(false);
      else navigator.locks.request(start.lock, hold).catch(() => resolve(false));
    });

  /** @param {WasmStart} message */
  const begin = async (message) => {
    start = message;
    words = new Int32Array(start.board);
    postedJob = new Float64Array(start.board, jobOffset);
    report({ kind: 'started', holdsLock: await takeLock() });
    isGrowing = true;
    memory = start.memory ?? new WebAssembly.Memory(start.limits);
    grow();
    if (start.number > 0) help();
  };

  /** After a failure it never settles, so nothing more is done. */
  let turn = Promise.resolve();
  onmessage = ({ data }) => {
    turn = turn
      .then(() => (start ? lead(data) : begin(data)))
      .catch((error) => {
        report({ kind: 'failed', reason: `${error}`, lacksMemory: isGrowing });
        return new Promise(() => {});
      });
  };
};

addToLibrary({ $kilnCopyRuns: kilnCopyRuns });
