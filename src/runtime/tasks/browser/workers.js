// Starts workers from the text of a script, in a page, in another worker or in Node.js.

/**
 * A Web Worker, or what stands for one in Node.js. There, `hold` says whether the worker keeps the
 * process running, which a new one does, and `onerror` also hears of a worker that ends unasked.
 * @typedef {object} KilnWorker
 * @property {(message: unknown, transfer?: unknown[]) => void} postMessage
 * @property {() => void} terminate
 * @property {(isHeld: boolean) => void} hold
 * @property {((event: {data: any}) => void) | null} onmessage
 * @property {((event: {message?: string, preventDefault(): void}) => void) | null} onerror
 * @property {(() => void) | null} onmessageerror
 */

/**
 * One of Node.js's own modules, or undefined elsewhere. A bundler would try to resolve an import.
 * @param {string} name
 * @returns {any}
 */
const kilnNodeModule = (name) => /** @type {any} */ (globalThis).process?.getBuiltinModule?.(name);

/** @type {Map<string, string>} The URL of each script that has been started. */
const kilnScriptUrls = new Map();

/**
 * Throws if the host has no workers, or refuses this one at once.
 * @param {string} text a script that uses the globals `onmessage` and `postMessage(message, {transfer})`
 * @param {string} name for debuggers
 * @returns {KilnWorker}
 */
const kilnStartWorker = (text, name) => {
  /** @type {any} */
  let worker;
  if (globalThis.Worker) {
    const url = kilnScriptUrls.get(text) ?? URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
    kilnScriptUrls.set(text, url);
    worker = new Worker(url, { name });
  } else {
    const threads = kilnNodeModule('worker_threads');
    if (!threads) throw new Error('there are no workers here. Node.js needs version 20.16 or later');
    const webGlobals =
      "{const g=globalThis,p=process.getBuiltinModule('worker_threads').parentPort;g.self=g;g.onmessage=null;" +
      "g.postMessage=(m,o)=>p.postMessage(m,o?.transfer??o);p.on('message',data=>g.onmessage?.({data}))}";
    worker = new threads.Worker(webGlobals + text, { eval: true, name });
    /** @param {unknown} error */
    const fail = (error) => {
      worker.onerror?.({ message: `${error}`, preventDefault() {} });
      worker.onerror = null;
    };
    worker.on('message', (/** @type {unknown} */ data) => worker.onmessage?.({ data }));
    worker.on('messageerror', () => worker.onmessageerror?.());
    worker.on('error', fail).on('exit', () => fail('it died'));
    worker.terminate = () => {
      worker.onmessage = worker.onerror = null;
      threads.Worker.prototype.terminate.call(worker);
    };
  }
  worker.hold = (/** @type {boolean} */ isHeld) => (isHeld ? worker.ref?.() : worker.unref?.());
  return worker;
};

/**
 * A string literal of a script that calls `main` with `helpers`, without comments and indentation.
 * The functions may use nothing from outside themselves. Bundlers and minifiers rewrite functions,
 * and make them depend on their surroundings, but leave a string alone.
 *
 * This runs in the link, and is no part of a program. Emscripten may load this file after the one
 * that uses it, so call it from a postset:
 *
 *     $kilnThing__postset: () => `kilnThing.script = ${kilnScriptLiteral(main, helper)}`,
 *
 * @param {Function} main
 * @param {Function[]} helpers
 */
const kilnScriptLiteral = (main, ...helpers) => {
  const string = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/;
  const template = /`(?:\\.|\$\{(?:`[^`]*`|[^}`])*\}|[^`\\])*`/;
  const pattern = /(?<=(?:[(,=:[!&|?>]|return)\s*)\/(?![/*])(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\])+\//;
  const gap = /(?:\s|\/\/[^\n]*|\/\*.*?\*\/)+/;
  const token = new RegExp(`(${string.source}|${template.source}|${pattern.source})|${gap.source}`, 'gs');
  const script = `(${main})(${helpers.join()})`.replace(
    token,
    (text, literal) => literal ?? (text.includes('\n') ? '\n' : ' '),
  );
  return JSON.stringify(script);
};

addToLibrary({
  $kilnNodeModule: kilnNodeModule,
  $kilnScriptUrls: kilnScriptUrls,
  $kilnStartWorker: kilnStartWorker,
  $kilnStartWorker__deps: ['$kilnNodeModule', '$kilnScriptUrls'],
});
