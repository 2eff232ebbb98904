// What kiln's JavaScript libraries use of Emscripten's run time, and of JSPI.

declare function addToLibrary(library: Record<string, unknown>): void;

declare const Module: Record<string, any>;
declare const ENV: Record<string, string>;
declare const scriptDirectory: string;
declare const ABORT: boolean;
declare let EXITSTATUS: number;
declare const wasmTable: WebAssembly.Table;
declare const wasmMemory: WebAssembly.Memory;
declare let _main: ((count: number, parameters: number) => number) | undefined;

declare const HEAPU8: Uint8Array<ArrayBuffer>;
declare const HEAP32: Int32Array<ArrayBuffer>;
declare const HEAPU32: Uint32Array<ArrayBuffer>;
declare const HEAPF32: Float32Array<ArrayBuffer>;
declare const HEAPF64: Float64Array<ArrayBuffer>;
declare function UTF8ToString(address: number, mostBytes?: number): string;
declare function stringToNewUTF8(text: string): number;
declare function stringToUTF8(text: string, address: number, room: number): number;
declare function out(text: string): void;
declare function err(text: string): void;

declare function keepRuntimeAlive(): boolean;
declare function runtimeKeepalivePush(): void;
declare function runtimeKeepalivePop(): void;
declare function addOnExit(callback: () => void): void;
declare function handleException(error: unknown): void;
declare function maybeExit(): void;

declare namespace WebAssembly {
  const promising: ((entry: Function) => (...parameters: any[]) => Promise<any>) | undefined;
}
