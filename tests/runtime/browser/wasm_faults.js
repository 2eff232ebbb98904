// Lets wasm_test.cpp count the page's workers, and make the browser fail them.

const kilnFaults = {
  /** @type {Map<Worker, string | undefined>} With their names, oldest first. */
  live: new Map(),
  breakage: 0,
  refusesGrowth: false,
  ticks: 0,

  install() {
    globalThis.Worker = class extends Worker {
      /**
       * @param {string | URL} script
       * @param {WorkerOptions} [options]
       */
      constructor(script, options) {
        if (kilnFaults.breakage === 1) throw new Error('no workers today');
        const throwing = () => URL.createObjectURL(new Blob(['throw new Error("broken")']));
        if (kilnFaults.breakage > 1) script = kilnFaults.breakage === 2 ? 'missing.js' : throwing();
        super(script, options);
        kilnFaults.live.set(this, options?.name);
      }

      terminate() {
        kilnFaults.live.delete(this);
        super.terminate();
      }
    };

    const { grow } = WebAssembly.Memory.prototype;
    WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
      if (kilnFaults.refusesGrowth && pages > 0 && this !== wasmMemory) throw new RangeError('no');
      return grow.call(this, pages);
    };
    setInterval(() => ++kilnFaults.ticks, 50);
  },
};

addToLibrary({
  $kilnFaults: kilnFaults,
  $kilnFaults__postset: 'kilnFaults.install();',
  kiln_test_live_workers__deps: ['$kilnFaults'],
  kiln_test_live_workers: () => kilnFaults.live.size,
  kiln_test_count_ticks: () => kilnFaults.ticks,
  /** @param {number} how */
  kiln_test_break_workers: (how) => {
    kilnFaults.breakage = how;
  },
  /** @param {number} refuses */
  kiln_test_refuse_growth: (refuses) => {
    kilnFaults.refusesGrowth = Boolean(refuses);
  },
  /**
   * Ends the newest worker of that number, as a browser may: with no event.
   * @param {number} number
   * @param {number} delay
   */
  kiln_test_end_worker: (number, delay) => {
    const victim = [...kilnFaults.live].findLast(([, name]) => name === `kiln ${number}`);
    setTimeout(() => victim?.[0].terminate(), delay);
  },
});
