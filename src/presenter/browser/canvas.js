// The page's side of a presenter: its canvas, and the browser's refreshes.

const KilnCanvas = class {
  /**
   * @param {HTMLCanvasElement} element
   * @param {CanvasRenderingContext2D} context
   */
  constructor(element, context) {
    this.element = element;
    this.context = context;
    /** @type {ImageData | undefined} */
    this.image = undefined;
    /** @type {KilnInput | undefined} */
    this.input = undefined;
  }

  /**
   * Unless CSS sizes a canvas, its pixels do, so on a dense screen it would grow with each frame.
   * This keeps the size that the page last gave it for layout.
   */
  holdLayout() {
    const { width, height, dataset, style } = this.element;
    if (dataset['kilnSize'] === `${width} ${height}`) return;
    dataset['kilnSize'] = `${width} ${height}`;
    style.setProperty('--kiln-width', `${width}`);
    style.setProperty('--kiln-height', `${height}`);
  }

  /** In the screen's pixels. One that is not laid out has only the size of its picture. */
  measure() {
    const { element } = this;
    this.holdLayout();
    if (element.getClientRects().length === 0) return [element.width, element.height];
    const style = getComputedStyle(element);
    const length = (/** @type {string} */ name) => parseFloat(style.getPropertyValue(name));
    const edge = (/** @type {string} */ side) =>
      style.boxSizing === 'border-box' ? length(`padding-${side}`) + length(`border-${side}-width`) : 0;
    return [
      length('width') - edge('left') - edge('right'),
      length('height') - edge('top') - edge('bottom'),
    ].map((side) => Math.round(side * devicePixelRatio));
  }

  /**
   * @param {number} number
   * @param {ImageData | OffscreenCanvas | HTMLCanvasElement} picture
   */
  show(number, picture) {
    const { context, element } = this;
    if (number < (kilnCanvases.shown.get(element) ?? 0)) return;
    kilnCanvases.shown.set(element, number);
    this.holdLayout();
    kilnCanvases.resize(element, picture.width, picture.height);
    element.dataset['kilnSize'] = `${picture.width} ${picture.height}`;
    if (picture instanceof ImageData) context.putImageData(picture, 0, 0);
    else context.drawImage(picture, 0, 0);
  }

  /**
   * @param {number} number
   * @param {Uint32Array} layout
   * @param {Uint32Array} words
   */
  put(number, [width, height, xStride, yStride], words) {
    if (this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
    }
    const pixels = new Int32Array(this.image.data.buffer);
    const opaque = 0xff << 24;
    for (let y = 0, to = 0; y < height; ++y) {
      for (let x = 0, from = y * yStride; x < width; ++x, from += xStride) {
        pixels[to++] = words[from] | opaque;
      }
    }
    this.show(number, this.image);
  }
};

const kilnCanvases = {
  /** @type {Map<number, KilnCanvas>} */
  attached: new Map(),
  /** @type {WeakMap<HTMLCanvasElement, number>} the number of the picture on each */
  shown: new WeakMap(),
  /** @type {CSSStyleSheet | null} */
  sheet: null,
  latestKey: 0,
  refresh: { count: 0, seconds: 0, isRequested: false },

  /** @param {number} key */
  get: (key) => /** @type {KilnCanvas} */ (kilnCanvases.attached.get(key)),

  /** @param {HTMLCanvasElement} element */
  isListening: (element) =>
    [...kilnCanvases.attached.values()].some(
      (canvas) => canvas.element === element && canvas.input?.ending.signal.aborted === false,
    ),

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
  layoutAt: (address) => HEAPU32.slice(address >>> 2, (address >>> 2) + 4),

  /**
   * For `holdLayout`. It is in a layer, so that the page's own rules win.
   * @param {HTMLCanvasElement} element
   */
  addLayoutRule(element) {
    const root = element.getRootNode();
    const sheets = (root instanceof ShadowRoot ? root : document).adoptedStyleSheets;
    const sheet = (kilnCanvases.sheet ??= new CSSStyleSheet());
    if (sheets.includes(sheet)) return;
    sheet.replaceSync(`@layer { [data-kiln-size] {
      contain: size;
      contain-intrinsic-size: calc(var(--kiln-width) * 1px) calc(var(--kiln-height) * 1px);
      aspect-ratio: auto var(--kiln-width) / var(--kiln-height);
    } }`);
    sheets.push(sheet);
  },

  /** @param {string} selector */
  open(selector) {
    const page = globalThis.document;
    const element = (!selector && Module['canvas']) || page?.querySelector(selector || 'canvas');
    if (!element) throw new Error('the page has no such element. Add a <canvas> to it first');
    if (!(element instanceof HTMLCanvasElement)) {
      throw new Error(`it is a <${element.localName}>, and no <canvas>`);
    }
    // Unless told, Chromium takes a canvas off the GPU once the page has read from it.
    const context = element.getContext('2d', { alpha: false, willReadFrequently: false });
    if (!context) {
      throw new Error('it has a context other than "2d", and always will. Give kiln a new canvas');
    }
    kilnCanvases.addLayoutRule(element);
    return new KilnCanvas(element, context);
  },
};

addToLibrary({
  $KilnCanvas: KilnCanvas,
  $kilnCanvases: kilnCanvases,
  $kilnCanvases__deps: ['$KilnCanvas'],

  kiln_canvas_attach__deps: ['$KilnInput', '$UTF8ToString', '$kilnCanvases', '$stringToNewUTF8'],
  /**
   * Gives a key, or 0 and a refusal from malloc.
   * @type {(address: number, takesInput: number, refusal: number) => number}
   */
  kiln_canvas_attach: (address, takesInput, refusal) => {
    const selector = UTF8ToString(address);
    try {
      const canvas = kilnCanvases.open(selector);
      if (takesInput) canvas.input = new KilnInput(canvas.element);
      kilnCanvases.attached.set(++kilnCanvases.latestKey, canvas);
      return kilnCanvases.latestKey;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const text = stringToNewUTF8(`cannot attach to '${selector || 'canvas'}': ${message}`);
      HEAPU32[refusal >>> 2] = text;
      return 0;
    }
  },

  kiln_canvas_stop_listening__deps: ['$kilnCanvases'],
  /** @param {number} key */
  kiln_canvas_stop_listening: (key) => kilnCanvases.get(key).input?.stop(),

  kiln_canvas_release__deps: ['$kilnCanvases'],
  /** @param {number} key */
  kiln_canvas_release: (key) => kilnCanvases.attached.delete(key),

  kiln_canvas_measure__deps: ['$kilnCanvases'],
  /**
   * Gives the pixel ratio.
   * @type {(key: number, extent: number) => number}
   */
  kiln_canvas_measure: (key, extent) => {
    HEAP32.set(kilnCanvases.get(key).measure(), extent >>> 2);
    return devicePixelRatio;
  },

  kiln_canvas_put__deps: ['$kilnCanvases'],
  /** @type {(key: number, number: number, layout: number, words: number) => void} */
  kiln_canvas_put: (key, number, layout, words) =>
    kilnCanvases.get(key).put(number, kilnCanvases.layoutAt(layout), HEAPU32.subarray(words >>> 2)),

  kiln_canvas_next_event__deps: ['$kilnCanvases'],
  /** @type {(key: number, event: number) => boolean} */
  kiln_canvas_next_event: (key, event) => kilnCanvases.get(key).input?.takeEvent(event) ?? false,

  kiln_canvas_request_refresh__deps: ['$kilnCanvases', '$kilnPage', '$kilnWake'],
  /** Gives the number of the next refresh. */
  kiln_canvas_request_refresh: () => {
    const { refresh } = kilnCanvases;
    if (!refresh.isRequested) {
      refresh.isRequested = true;
      requestAnimationFrame((time) => {
        Object.assign(refresh, { count: refresh.count + 1, seconds: time / 1e3, isRequested: false });
        kilnPage.lastYield = performance.now(); // So the frame's work comes before the page is painted.
        kilnWake();
      });
    }
    return refresh.count + 1;
  },

  kiln_canvas_refresh_time__deps: ['$kilnCanvases'],
  /** @param {number} request for which the time is negative until it has come */
  kiln_canvas_refresh_time: (request) =>
    kilnCanvases.refresh.count >= request ? kilnCanvases.refresh.seconds : -1,
});
