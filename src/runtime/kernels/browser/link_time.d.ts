// What compiler_files.js uses of Emscripten's settings and run time.

declare const EXPORT_ES6: number;
declare const SINGLE_FILE: number;
declare const WASM_BINARY_FILE: string;
declare function readAsync(place: string): Promise<ArrayBuffer>;

/** With -sSINGLE_FILE, kilnc defines this: a data: URL for each back end. */
declare const kilnEmbeddedCompilers: Record<string, string>;
