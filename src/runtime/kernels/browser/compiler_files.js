// Where a C++ program finds its compilers: in the files that kilnc puts beside its own Wasm.

const kilnCompilerFiles = {
  /** A launch may come when it cannot wait, so an accelerator does not open without its compiler. */
  isLazy: false,
  /** @type {Record<string, () => string>} */
  places: {},

  /** @type {(name: string) => Promise<BufferSource>} */
  read: async (name) => {
    const place = kilnCompilerFiles.places[name]();
    const [, embedded] = place.split(/^data:.*?,/);
    return embedded ? Uint8Array.from(atob(embedded), (byte) => byte.charCodeAt(0)) : readAsync(place);
  },
};

/**
 * JavaScript for the address of one, in the form that bundlers know. This runs in the link.
 * @param {string} name
 */
const kilnCompilerPlace = (name) => {
  if (SINGLE_FILE) return JSON.stringify(kilnEmbeddedCompilers[name]);
  const file = JSON.stringify(WASM_BINARY_FILE.replace(/\.wasm$/, `.for-${name}.wasm`));
  const located = `locateFile(${file})`;
  const besideModule = `new URL(${file}, EMSCRIPTEN$IMPORT$META.url).href`;
  return EXPORT_ES6 ? `Module['locateFile'] ? ${located} : ${besideModule}` : located;
};

addToLibrary({
  $kilnCompilerFiles: kilnCompilerFiles,
  $kilnCompilerFiles__postset: () =>
    ['webgpu', 'webgl', 'wasm']
      .map((name) => `kilnCompilerFiles.places['${name}'] = () => ${kilnCompilerPlace(name)};`)
      .join('\n'),
});
