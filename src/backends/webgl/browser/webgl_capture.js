// Copies a picture of the page's to a texture of the current context.

addToLibrary({
  kiln_webgl_capture__deps: ['$GL', '$kilnCaptures'],
  /** @type {(key: number, unit: number) => boolean} */
  kiln_webgl_capture: (key, unit) => {
    const gl = GLctx;
    const capture = kilnCaptures[key];
    const { width, height } = capture;
    if (Math.max(width, height) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) return false;
    const texture = gl.createTexture();
    Object.assign(capture, { texture, release: () => gl.deleteTexture(capture.texture) });
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    try {
      // WebGL would leave an ImageBitmap's colours multiplied by its alpha.
      const source = 'close' in capture.source ? capture.drawn().canvas : capture.source;
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, source);
      return true;
    } catch {
      return false;
    }
  },

  kiln_webgl_take_capture__deps: ['$GL', '$kilnCaptures'],
  /**
   * Gives the texture a name. Deleting it is then the caller's job.
   * @param {number} key
   */
  kiln_webgl_take_capture: (key) => {
    const capture = kilnCaptures[key];
    const name = GL.getNewId(GL.textures);
    GL.textures[name] = capture.texture;
    capture.texture = null;
    return name;
  },
});
