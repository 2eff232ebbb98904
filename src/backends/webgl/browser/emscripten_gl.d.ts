// What webgl.js uses of Emscripten's WebGL bindings.

interface EmscriptenContext {
  handle: number;
  attributes: { reusesNames?: boolean };
  GLctx: WebGL2RenderingContext;
}

declare const GL: {
  contexts: EmscriptenContext[];
  currentContext: EmscriptenContext | null | undefined;
  programs: WebGLProgram[];
  syncs: unknown[];
  textures: unknown[];
  getNewId(table: unknown[]): number;
  registerContext(context: unknown, attributes: object): number;
  makeContextCurrent(handle: number): boolean;
  deleteContext(handle: number): void;
};
declare const GLctx: WebGL2RenderingContext;
declare function stringToUTF8(text: string, address: number, room: number): number;
