// Downloads the compilers, and runs them in workers, or on this thread for a caller that cannot wait.

/**
 * Starts one of kiln's modules that need no system, and gives its exports. A worker runs this too.
 * @param {WebAssembly.Module} module
 * @param {Record<string, Function>} [own] the imports that are its own
 * @returns {any}
 */
const kilnInstantiate = (module, own) => {
  /** @type {any} */
  let exports = undefined;
  /** @type {(address: number, value: number) => number} */
  const store = (address, value) => {
    new DataView(exports.memory.buffer).setBigUint64(address >>> 0, BigInt(value), true);
    return 0;
  };
  /** @type {Record<string, Function>} */
  const known = {
    ...own,
    emscripten_notify_memory_growth() {},
    environ_get: () => 0,
    environ_sizes_get: (/** @type {number[]} */ ...addresses) => {
      for (const address of addresses) new Uint32Array(exports.memory.buffer)[address >>> 2] = 0;
      return 0;
    },
    clock_time_get: (/** @type {number[]} */ ...[, , to]) => store(to, Math.round(performance.now() * 1e6)),
  };
  const abort = () => {
    throw new Error('it aborted');
  };
  const imports = new Proxy(known, { get: (all, /** @type {string} */ name) => all[name] ?? abort });
  exports = new WebAssembly.Instance(module, new Proxy({}, { get: () => imports })).exports;
  exports._initialize();
  return exports;
};

/**
 * @param {any} compiler what kilnInstantiate gave
 * @param {Uint8Array} request
 */
const kilnCompile = (compiler, request) => {
  const message = (/** @type {number} */ size) => {
    const address = compiler.message(size) >>> 0;
    return new Uint8Array(compiler.memory.buffer, address, size);
  };
  message(request.length).set(request);
  return message(compiler.compile()).slice();
};

/**
 * The first message is the module, and each later one a request.
 * @param {typeof kilnInstantiate} instantiate
 * @param {typeof kilnCompile} compile
 */
const kilnCompilerMain = (instantiate, compile) => {
  /** @type {unknown} */
  let compiler;
  onmessage = ({ data }) => {
    if (!compiler) return void (compiler = instantiate(data));
    const reply = compile(compiler, data);
    postMessage(reply, { transfer: [reply.buffer] });
  };
};

/** @typedef {{isOver: boolean, reply?: Uint8Array}} KilnTicket no reply leaves the work to the page */

const KilnCompiler = class {
  /** @param {string} name of its back end */
  constructor(name) {
    this.name = name;
    /** @type {Promise<void> | undefined} */
    this.download = undefined;
    this.isLoading = false;
    this.failure = '';
    /** @type {WebAssembly.Module | undefined} */
    this.module = undefined;
    /** @type {unknown} On this thread. */
    this.instance = undefined;
    /** @type {KilnWorker | undefined} */
    this.worker = undefined;
    /** @type {KilnTicket[]} Those that the worker has, in order. */
    this.sent = [];
    /** @type {any} */
    this.idleTimer = undefined;
  }

  /** After a failure, it tries again. */
  load() {
    const start = async () => {
      this.isLoading = true;
      this.failure = '';
      try {
        this.module = await WebAssembly.compile(await kilnCompilerFiles.read(this.name));
      } catch (error) {
        this.failure = `the compiler for ${this.name} did not load: ${Object(error).message ?? error}`;
        this.download = undefined;
      }
      this.isLoading = false;
      kilnWake();
    };
    return (this.download ??= Promise.resolve().then(start));
  }

  /** @param {Uint8Array} request */
  send(request) {
    /** @type {KilnTicket} */
    const ticket = { isOver: false };
    const post = () => {
      clearTimeout(this.idleTimer);
      this.sent.push(ticket);
      this.worker ??= this.startWorker();
      this.worker.hold(true);
      this.worker.postMessage(request, [request.buffer]);
    };
    this.load()
      .then(post)
      .catch(() => this.dismissWorker());
    return ticket;
  }

  startWorker() {
    if (!this.module) throw new Error(this.failure);
    const worker = kilnStartWorker(kilnCompilers.script, 'kiln compiler');
    worker.onmessage = ({ data }) => this.receive(data);
    worker.onmessageerror = () => this.dismissWorker();
    worker.onerror = (event) => {
      event.preventDefault();
      this.dismissWorker();
    };
    worker.postMessage(this.module);
    return worker;
  }

  /** @param {Uint8Array} reply */
  receive(reply) {
    Object.assign(this.sent.shift() ?? {}, { isOver: true, reply });
    kilnWake();
    if (this.sent.length > 0) return;
    this.worker?.hold(false);
    const longestIdle = 20_000; // Its memory never shrinks.
    this.idleTimer = setTimeout(() => this.dismissWorker(), longestIdle);
    this.idleTimer.unref?.();
  }

  /** The page may forbid workers, and a worker has less stack than the page. */
  dismissWorker() {
    this.worker?.terminate();
    this.worker = undefined;
    for (const ticket of this.sent.splice(0)) {
      ticket.isOver = true;
      kilnWake();
    }
  }

  /** @param {Uint8Array} request */
  run(request) {
    try {
      if (!this.module) return undefined;
      this.failure = '';
      return kilnCompile((this.instance ??= kilnInstantiate(this.module)), request);
    } catch (error) {
      this.instance = undefined;
      this.failure = `the compiler for ${this.name} stopped: ${error}`;
      return undefined;
    }
  }
};

const kilnCompilers = {
  script: '',
  /** @type {Record<string, KilnCompiler>} */
  byName: {},
  /** @type {Map<number, KilnTicket>} */
  tickets: new Map(),
  latestTicket: 0,

  /** @param {string} name */
  named: (name) => (kilnCompilers.byName[name] ??= new KilnCompiler(name)),
  /** @param {number} address of a name */
  at: (address) => kilnCompilers.named(UTF8ToString(address)),
};

/** @type {Record<string, (...parameters: number[]) => unknown>} */
const kilnCompilerCalls = {
  /** Starts the download, unless it is not needed yet and the program leaves it until it is. */
  kiln_compiler_open: (name, isNeeded) => {
    const compiler = kilnCompilers.at(name);
    if (compiler.module) return;
    compiler.failure = '';
    if (!isNeeded && kilnCompilerFiles.isLazy) return;
    compiler.isLoading = true;
    compiler.load();
  },
  kiln_compiler_is_loading: (name) => kilnCompilers.at(name).isLoading,
  kiln_compiler_failure: (name) => kilnParcel.leave(new TextEncoder().encode(kilnCompilers.at(name).failure)),

  /** Gives a ticket. */
  kiln_compiler_send: (name, request, size) => {
    const ticket = kilnCompilers.at(name).send(kilnParcel.copy(request, size));
    kilnCompilers.tickets.set(++kilnCompilers.latestTicket, ticket);
    return kilnCompilers.latestTicket;
  },
  kiln_compiler_is_over: (ticket) => kilnCompilers.tickets.get(ticket)?.isOver ?? false,
  kiln_compiler_reply: (ticket) => kilnParcel.leave(kilnCompilers.tickets.get(ticket)?.reply),
  kiln_compiler_forget: (ticket) => kilnCompilers.tickets.delete(ticket),

  /** Leaves the reply, or nothing if there is a failure. */
  kiln_compiler_run: (name, request, size) =>
    kilnParcel.leave(kilnCompilers.at(name).run(kilnParcel.copy(request, size))),
};

addToLibrary({
  $kilnInstantiate: kilnInstantiate,
  $kilnCompile: kilnCompile,
  $KilnCompiler: KilnCompiler,
  $KilnCompiler__deps: ['$kilnCompile', '$kilnCompilerFiles', '$kilnInstantiate', '$kilnStartWorker', '$kilnWake'],
  $kilnCompilers: kilnCompilers,
  $kilnCompilers__deps: ['$KilnCompiler', '$UTF8ToString', '$kilnParcel'],
  $kilnCompilers__postset: () =>
    `kilnCompilers.script = ${kilnScriptLiteral(kilnCompilerMain, kilnInstantiate, kilnCompile)};`,
  ...kilnCompilerCalls,
  ...Object.fromEntries(Object.keys(kilnCompilerCalls).map((name) => [`${name}__deps`, ['$kilnCompilers']])),

  // Only a program that can call this has its postset.
  kiln_compiler_require_webgpu: () => {},
  kiln_compiler_require_webgpu__deps: ['$addOnPreRun', '$kilnCompilers'],
  kiln_compiler_require_webgpu__postset: `addOnPreRun(() => {
    addRunDependency('kiln');
    kilnCompilers.named('webgpu').load().then(() => removeRunDependency('kiln'));
  });`,
});
