// Drives kiln's event loop from the page's, and suspends the program where the browser has JSPI.
// The link has no -sJSPI, with which a program fails to load in other browsers.

const kilnPage = {
  /** @type {'idle' | 'running' | 'suspended'} */
  state: 'idle',
  /** Something has changed since C++ last looked. */
  isWoken: false,
  isScheduled: false,
  /** The program is not over, even if no callback is due. */
  hasWork: true,
  awaitsMain: true,
  holdsRuntime: false,
  expectsTrap: false,
  /** The address of the C++ function that runs a turn of the event loop. */
  takeTurn: 0,
  /** @type {(value?: unknown) => void} */
  resume: () => {},
  /** When the page last had a turn of its own, in milliseconds. */
  lastYield: 0,
  busySince: 0,
  /** @type {MessageChannel | null} */
  channel: null,

  /** @param {boolean} hold whether to keep Emscripten from exiting */
  holdRuntime(hold) {
    if (hold === kilnPage.holdsRuntime) return;
    kilnPage.holdsRuntime = hold;
    if (hold) runtimeKeepalivePush();
    else if (keepRuntimeAlive()) runtimeKeepalivePop(); // A forced exit clears the count.
  },

  isUnfinished() {
    const { awaitsMain, hasWork, isWoken, state } = kilnPage;
    return awaitsMain || hasWork || isWoken || state === 'suspended';
  },

  /**
   * A microtask is the quickest way back in, but an endless chain of them would freeze the page. So
   * now and then it takes a message, which unlike a timer has no minimum delay.
   */
  schedule() {
    if (kilnPage.isScheduled) return;
    kilnPage.isScheduled = true;
    const longestWithoutYield = 8;
    if (performance.now() - kilnPage.lastYield < longestWithoutYield) {
      Promise.resolve().then(kilnPage.proceed);
      return;
    }
    const { port1, port2 } = (kilnPage.channel ??= new MessageChannel());
    port1.onmessage = () => {
      port1.onmessage = null; // A listener would keep Node.js running.
      kilnPage.lastYield = performance.now();
      kilnPage.proceed();
    };
    port2.postMessage(0);
  },

  proceed() {
    kilnPage.isScheduled = false;
    if (ABORT || !kilnPage.isWoken || kilnPage.state === 'running') return;
    kilnPage.isWoken = false;
    if (kilnPage.state === 'suspended') {
      kilnPage.setState('running');
      kilnPage.resume();
    } else {
      kilnPage.enter(kilnPage.takeTurn);
    }
  },

  /** @param {'idle' | 'running' | 'suspended'} state */
  setState(state) {
    kilnPage.state = state;
    kilnPage.holdRuntime(state !== 'running' && kilnPage.isUnfinished()); // `exit` must work.
    if (state !== 'running' && kilnPage.isWoken) kilnPage.schedule();
  },

  /**
   * Calls `main` or a turn of the event loop, so that it can be suspended.
   * @param {number} address
   * @param {number[]} parameters
   */
  enter: async (address, ...parameters) => {
    const entry = wasmTable.get(address);
    kilnPage.setState('running');
    try {
      kilnPage.hasWork = await (WebAssembly.promising?.(entry) ?? entry)(...parameters);
    } catch (error) {
      if (!kilnPage.expectsTrap) handleException(error);
      kilnPage.expectsTrap = false;
      kilnPage.isWoken = true;
    }
    if (ABORT) return;
    // Only a turn tells whether tasks are left.
    if (address !== kilnPage.takeTurn) kilnPage.isWoken = true;
    kilnPage.setState('idle');
    maybeExit();
  },

  /** Sets KILN_ variables from Node.js's environment, and then from what the program's host allows. */
  readVariables() {
    for (const settings of [Object(globalThis).process?.env, Module['kilnSettings']]) {
      for (const [name, value] of settings?.[Symbol.iterator] ? settings : Object.entries(settings ?? {})) {
        if (/^kiln_\w+$/i.test(name)) ENV[name.toUpperCase()] = `${typeof value === 'boolean' ? +value : (value ?? '')}`;
      }
    }
  },
};

/** Has C++ poll again soon, but never before the caller has returned. It is cheap to repeat. */
const kilnWake = () => {
  if (ABORT || kilnPage.isWoken) return;
  kilnPage.isWoken = true;
  kilnPage.setState(kilnPage.state);
};

addToLibrary({
  $kilnPage: kilnPage,
  $kilnPage__deps: [
    '$ENV',
    '$handleException',
    '$keepRuntimeAlive',
    '$maybeExit',
    '$runtimeKeepalivePop',
    '$runtimeKeepalivePush',
    '$wasmTable',
  ],
  $kilnPage__postset: 'kilnPage.readVariables();',

  $kilnWake: kilnWake,
  $kilnWake__deps: ['$kilnPage'],

  kiln_page_start__deps: ['$addOnExit', '$kilnPage'],
  /**
   * Has Emscripten's start-up call `runMain`, unless that is null, in place of `main`.
   * @param {number} runMain
   * @param {number} takeTurn
   */
  kiln_page_start: (runMain, takeTurn) => {
    kilnPage.takeTurn = takeTurn;
    kilnPage.holdRuntime(true);
    // A global's destructor may start a task, too late for it to run.
    addOnExit(() => kilnPage.holdRuntime(false));
    if (!runMain || typeof _main === 'undefined') return;
    _main = (count, parameters) => {
      kilnPage.awaitsMain = false;
      kilnPage.enter(runMain, count, parameters);
      throw 'unwind'; // Emscripten's way to say that the program goes on.
    };
  },

  kiln_page_has_jspi: () => Boolean(WebAssembly.promising),

  kiln_page_milliseconds_busy__deps: ['$kilnPage'],
  /** The time since the first call that the page has had no turn after. */
  kiln_page_milliseconds_busy: () => {
    if (kilnPage.busySince === 0) {
      kilnPage.busySince = performance.now();
      queueMicrotask(() => (kilnPage.busySince = 0));
    }
    return performance.now() - kilnPage.busySince;
  },

  kiln_page_wake__deps: ['$kilnWake'],
  kiln_page_wake: () => kilnWake(),

  kiln_page_suspend__deps: ['$kilnPage'],
  kiln_page_suspend__postset:
    'if (WebAssembly.promising) _kiln_page_suspend = new WebAssembly.Suspending(_kiln_page_suspend);',
  /** Returns to C++ after the next wake. */
  kiln_page_suspend: () =>
    new Promise((resolve) => {
      kilnPage.resume = resolve;
      kilnPage.setState('suspended');
    }),

  /** @param {number} status what the program exits with, once it has nothing left to do */
  kiln_page_set_exit_status: (status) => {
    EXITSTATUS = status;
  },

  kiln_page_expect_trap__deps: ['$kilnPage'],
  /** The trap that comes next is the way out of `main`, and no error. */
  kiln_page_expect_trap: () => {
    kilnPage.expectsTrap = true;
  },
});
