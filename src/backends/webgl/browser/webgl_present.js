addToLibrary({
  kiln_webgl_present__deps: ['$GL', '$kilnCanvases'],
  /**
   * Runs the shader in use over the context's own canvas, and hands that to the page's. Returns
   * false if the context cannot be that large.
   * @type {(key: number, number: number, width: number, height: number) => boolean}
   */
  kiln_webgl_present: (key, number, width, height) => {
    kilnCanvases.resize(GLctx.canvas, width, height);
    if (GLctx.drawingBufferWidth !== width || GLctx.drawingBufferHeight !== height) return false;
    const forKernels = GLctx.getParameter(GLctx.FRAMEBUFFER_BINDING);
    GLctx.bindFramebuffer(GLctx.FRAMEBUFFER, null);
    GLctx.viewport(0, 0, width, height);
    GLctx.drawArrays(GLctx.TRIANGLES, 0, 3);
    kilnCanvases.get(key).show(number, GLctx.canvas);
    GLctx.bindFramebuffer(GLctx.FRAMEBUFFER, forKernels);
    return true;
  },
});
