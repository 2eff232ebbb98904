// Finds WebGPU in a browser or in Node.js, which has none of its globals.

const kilnGpuHost = {
  /** @type {GPU | null} Dawn's devices do not outlive it, so it is kept. */
  ofNode: null,

  /** @returns {Promise<GPU>} */
  find: async () => {
    if (Module['kilnFindGpu']) return Module['kilnFindGpu']();
    const gpu = globalThis.navigator?.gpu ?? kilnGpuHost.ofNode;
    if (gpu) return gpu;
    const modules = kilnNodeModule('module');
    if (!modules) throw new Error('this browser has no WebGPU, or the page is not served securely');
    try {
      // Under this name, no bundler takes it for an import.
      const load = modules.createRequire(scriptDirectory || `${kilnNodeModule('process').cwd()}/`);
      return (kilnGpuHost.ofNode = load('webgpu').create([]));
    } catch (error) {
      const [reason] = `${error}`.split('\n');
      throw new Error(`Node.js needs the package webgpu. Run \`npm install webgpu\` beside the program (${reason})`);
    }
  },

  /**
   * @param {unknown} object
   * @param {'GPUDevice' | 'GPUBuffer'} type
   */
  is: (object, type) => Object(object)[Symbol.toStringTag] === type,
};

addToLibrary({ $kilnGpuHost: kilnGpuHost, $kilnGpuHost__deps: ['$kilnNodeModule'] });
