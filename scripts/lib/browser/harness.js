// Runs in the page. It loads the program, and reports its output and its end to run.mjs.
(({ program, parameters, variables, settings, reportMark, removesJspi, save }) => {
  const abortedStatus = 134; // As a shell reports SIGABRT.

  /** @param {{out?: string, err?: string, status?: number, saved?: string}} news */
  function report(news) {
    // Only ASCII without a percent sign comes through every console unchanged.
    const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    console.log(reportMark + JSON.stringify(news).replace(/[^ -$&-~]/g, escape));
  }

  /** @param {unknown} error */
  function reportError(error) {
    // Emscripten throws these to leave C++, and they are no failure.
    if (error === 'unwind' || Object(error).name === 'ExitStatus') return;
    const trace = error instanceof Error && error.stack ? `\n${error.stack}` : '';
    report({ err: `uncaught in the page: ${error}${trace}`, status: abortedStatus });
  }

  /** @type {Record<string, any>} */
  const module = {
    arguments: parameters,
    canvas: document.getElementById('canvas'),
    kilnSettings: settings,
    stdin: () => null,
    print: (/** @type {string} */ out) => report({ out }),
    printErr: (/** @type {string} */ err) => report({ err }),
    preRun: [() => Object.assign(exported('ENV') ?? {}, variables)],
    onExit: (/** @type {number} */ status) => report({ status, saved: readSavedFile() }),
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
})(kilnHarness);
