// Any canvas that pictures are shown on, and the pictures that are on their way in.

/**
 * @typedef {object} KilnCapture
 * @property {Exclude<TexImageSource, ImageData>} source
 * @property {number} width
 * @property {number} height
 * @property {() => OffscreenCanvasRenderingContext2D} drawn gives a canvas with a copy of the source
 * @property {any} [texture] the back end's copy
 * @property {() => void} [release] frees that
 */

const KilnSurface = class {
  /**
   * @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} context
   * @param {(width: number, height: number) => void} resize gives its canvas a picture's size
   */
  constructor(context, resize = (width, height) => kilnCanvases.resize(context.canvas, width, height)) {
    this.context = context;
    this.resize = resize;
    /** @type {ImageData | undefined} */
    this.image = undefined;
  }

  /**
   * @param {number} number
   * @param {ImageData | OffscreenCanvas | HTMLCanvasElement} picture
   */
  show(number, picture) {
    const { context } = this;
    if (number < (kilnCanvases.shown.get(context.canvas) ?? 0)) return;
    kilnCanvases.shown.set(context.canvas, number);
    this.resize(picture.width, picture.height);
    if (picture instanceof ImageData) return context.putImageData(picture, 0, 0);
    // The page may draw on it too.
    context.save();
    context.resetTransform();
    Object.assign(context, { globalAlpha: 1, globalCompositeOperation: 'copy', filter: 'none' });
    context.drawImage(picture, 0, 0);
    context.restore();
  }

  /**
   * @param {number} number
   * @param {Uint32Array} layout
   * @param {Uint32Array} words
   */
  put(number, [width, height, xStride, yStride, setBits], words) {
    if (this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
    }
    const pixels = new Int32Array(this.image.data.buffer);
    for (let y = 0, to = 0; y < height; ++y) {
      for (let x = 0, from = y * yStride; x < width; ++x, from += xStride) {
        pixels[to++] = words[from] | setBits;
      }
    }
    this.show(number, this.image);
  }
};

/** @typedef {Pick<KilnSurface, 'show' | 'put'>} KilnScreen */

const kilnCanvases = {
  /** @type {Map<number, KilnScreen>} */
  attached: new Map(),
  /** @type {WeakMap<object, number>} the number of the picture on each */
  shown: new WeakMap(),
  latestKey: 0,

  /** @param {number} key */
  get: (key) => /** @type {KilnScreen} */ (kilnCanvases.attached.get(key)),

  /** @param {KilnScreen} surface */
  attach(surface) {
    kilnCanvases.attached.set(++kilnCanvases.latestKey, surface);
    return kilnCanvases.latestKey;
  },

  /**
   * Setting a side clears a canvas and allocates anew, even if it has that length already.
   * @param {OffscreenCanvas | HTMLCanvasElement} canvas
   * @param {number} width
   * @param {number} height
   */
  resize(canvas, width, height) {
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
  },

  /** @param {number} address of a Picture::Layout, of picture.hpp */
  layoutAt: (address) => HEAPU32.slice(address >>> 2, (address >>> 2) + 5),
};

/** @type {Record<number, KilnCapture>} */
const kilnCaptures = {};

addToLibrary({
  $KilnSurface: KilnSurface,
  $kilnCanvases: kilnCanvases,
  $kilnCaptures: kilnCaptures,

  kiln_canvas_release__deps: ['$kilnCanvases'],
  /** @param {number} key */
  kiln_canvas_release: (key) => kilnCanvases.attached.delete(key),

  kiln_canvas_put__deps: ['$kilnCanvases'],
  /** @type {(key: number, number: number, layout: number, words: number) => void} */
  kiln_canvas_put: (key, number, layout, words) =>
    kilnCanvases.get(key).put(number, kilnCanvases.layoutAt(layout), HEAPU32.subarray(words >>> 2)),
});
