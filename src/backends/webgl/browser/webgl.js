// Opens contexts for Emscripten's WebGL bindings, and does what those have no call for.

const kilnWebGL = {
  isWaking: false,

  /**
   * Emscripten never uses a name twice, so a fence in each frame would grow its tables for ever.
   * The program's own contexts keep that behaviour.
   */
  reuseNames() {
    const { getNewId } = GL;
    GL.getNewId = (table) => {
      const free = GL.currentContext?.attributes.reusesNames ? table.indexOf(null, 1) : -1;
      return free > 0 ? free : getNewId(table);
    };
  },
};

addToLibrary({
  $kilnWebGL: kilnWebGL,
  $kilnWebGL__deps: ['$GL'],
  $kilnWebGL__postset: 'kilnWebGL.reuseNames();',

  kiln_webgl_open__deps: ['$GL', '$kilnWebGL'],
  /** @returns {number} the context's handle, or 0 */
  kiln_webgl_open: () => {
    const options = { antialias: false, depth: false, powerPreference: 'high-performance' };
    /** @param {OffscreenCanvas | HTMLCanvasElement | undefined} canvas */
    const open = (canvas) => {
      try {
        return canvas?.getContext('webgl2', options);
      } catch {
        return null; // An OffscreenCanvas throws at a kind of context that it does not know.
      }
    };
    // WebKitGTK has WebGL only on an element.
    const context =
      open(globalThis.OffscreenCanvas && new OffscreenCanvas(1, 1)) ?? open(globalThis.document?.createElement('canvas'));
    if (!context) return 0;
    const attributes = { majorVersion: 2, enableExtensionsByDefault: false, reusesNames: true };
    return GL.registerContext(context, attributes);
  },

  kiln_webgl_close__deps: ['$GL'],
  /**
   * A page may have only a few contexts, so this does not leave it to the garbage collector.
   * @param {number} handle
   */
  kiln_webgl_close: (handle) => {
    GL.contexts[handle].GLctx.getExtension('WEBGL_lose_context')?.loseContext();
    GL.deleteContext(handle);
  },

  kiln_webgl_make_current__deps: ['$GL'],
  /**
   * @param {number} handle
   * @returns {number} the one that was current
   */
  kiln_webgl_make_current: (handle) => {
    const outer = GL.currentContext?.handle ?? 0;
    GL.makeContextCurrent(handle);
    return outer;
  },

  kiln_webgl_renderer__deps: ['$GL', '$stringToUTF8'],
  /**
   * @param {number} to
   * @param {number} room
   */
  kiln_webgl_renderer: (to, room) => {
    let name = GLctx.getParameter(GLctx.RENDERER) ?? '';
    // Firefox tells the name at once, and warns of this extension.
    const extension = name === 'WebKit WebGL' && GLctx.getExtension('WEBGL_debug_renderer_info');
    if (extension) name = GLctx.getParameter(extension.UNMASKED_RENDERER_WEBGL) ?? name;
    stringToUTF8(name, to, room);
  },

  kiln_webgl_blends_floats__deps: ['$GL'],
  /** Asking for an extension turns it on. */
  kiln_webgl_blends_floats: () =>
    Boolean(GLctx.getExtension('EXT_color_buffer_float') && GLctx.getExtension('EXT_float_blend')),

  kiln_webgl_is_lost__deps: ['$GL'],
  kiln_webgl_is_lost: () => GLctx.isContextLost(),

  kiln_webgl_is_linking__deps: ['$GL'],
  /** @param {number} program */
  kiln_webgl_is_linking: (program) => {
    const extension = GLctx.getExtension('KHR_parallel_shader_compile');
    return Boolean(extension && !GLctx.getProgramParameter(GL.programs[program], extension.COMPLETION_STATUS_KHR));
  },

  kiln_webgl_wake_soon__deps: ['$kilnWake', '$kilnWebGL'],
  /** WebGL has no event for a fence or a query, and changes them only between the page's tasks. */
  kiln_webgl_wake_soon: () => {
    if (kilnWebGL.isWaking) return;
    kilnWebGL.isWaking = true;
    setTimeout(() => {
      kilnWebGL.isWaking = false;
      kilnWake();
    });
  },
});
