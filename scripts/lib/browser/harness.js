// Runs in the page. It loads the program, and reports its output and its end to run.mjs.
(({ program, parameters, variables, removesJspi, save }) => {
  const abortedStatus = 134; // As a shell reports SIGABRT.

  /** @param {unknown} error */
  function reportError(error) {
    // Emscripten throws these to leave C++, and they are no failure.
    if (error === 'unwind' || Object(error).name === 'ExitStatus') return;
    const trace = error instanceof Error && error.stack ? `\n${error.stack}` : '';
    kilnReport({ err: `uncaught in the page: ${error}${trace}`, status: abortedStatus });
  }

  /** @type {Record<string, any>} */
  const module = {
    arguments: parameters,
    canvas: document.getElementById('canvas'),
    stdin: () => null,
    print: (/** @type {string} */ out) => kilnReport({ out }),
    printErr: (/** @type {string} */ err) => kilnReport({ err }),
    preRun: [() => Object.assign(exported('ENV') ?? {}, variables)],
    onExit: (/** @type {number} */ status) => kilnReport({ status, saved: readSavedFile() }),
  };

  /**
   * With assertions, Emscripten aborts in the getter of what was not exported.
   * @param {string} name
   */
  function exported(name) {
    return Object.getOwnPropertyDescriptor(module, name)?.value;
  }

  function readSavedFile() {
    const files = exported('FS');
    if (!save || !files?.analyzePath(save).exists) return undefined;
    return files.readFile(save, { encoding: 'utf8' });
  }

  if (removesJspi) {
    for (const name of ['promising', 'Suspending']) Reflect.deleteProperty(WebAssembly, name);
  }
  addEventListener('error', (event) => {
    event.preventDefault();
    reportError(event.error ?? event.message);
  });
  addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    reportError(event.reason);
  });
  Object.assign(globalThis, { Module: module });
  const script = Object.assign(document.createElement('script'), { src: encodeURIComponent(program) });
  script.onerror = () => reportError(`cannot load ${program}`);
  document.head.append(script);
})(kilnSettings);
