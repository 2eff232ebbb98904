// What the npm package's run time has in place of compiler_files.js, and how it reports an
// outcome. src/javascript/runtime.js passes its functions as `Module.kilnHooks`.

addToLibrary({
  $kilnCompilerFiles: {
    /** Its launches can always wait, so a compiler is downloaded only when one needs it. */
    isLazy: true,
    read: (/** @type {string} */ name) => Module['kilnHooks'].readCompiler(name),
  },

  /** @param {number} outcome */
  kiln_outcome_is_ready: (outcome) => Module['kilnHooks'].outcomeIsReady(outcome),
});
