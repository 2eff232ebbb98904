// The page's side of a presenter: its canvas, and the browser's refreshes.

const KilnCanvas = class {
  /**
   * @param {HTMLCanvasElement} element
   * @param {CanvasRenderingContext2D} context
   */
  constructor(element, context) {
    this.element = element;
    const surface = new KilnSurface(context, (width, height) => this.resize(width, height));
    this.show = surface.show.bind(surface);
    this.put = surface.put.bind(surface);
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

  /** @type {(width: number, height: number) => void} */
  resize(width, height) {
    this.holdLayout();
    kilnCanvases.resize(this.element, width, height);
    this.element.dataset['kilnSize'] = `${width} ${height}`;
  }
};

const kilnPresenters = {
  /** @type {CSSStyleSheet | null} */
  sheet: null,
  refresh: { count: 0, seconds: 0, isRequested: false },

  /** @param {number} key */
  get: (key) => /** @type {KilnCanvas} */ (kilnCanvases.get(key)),

  /** @param {HTMLCanvasElement} element */
  isListening: (element) =>
    /** @type {KilnCanvas[]} */ ([...kilnCanvases.attached.values()]).some(
      (canvas) => canvas.element === element && canvas.input?.ending.signal.aborted === false,
    ),

  /**
   * For `holdLayout`. It is in a layer, so that the page's own rules win.
   * @param {HTMLCanvasElement} element
   */
  addLayoutRule(element) {
    const root = element.getRootNode();
    const sheets = (root instanceof ShadowRoot ? root : document).adoptedStyleSheets;
    const sheet = (kilnPresenters.sheet ??= new CSSStyleSheet());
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
    kilnPresenters.addLayoutRule(element);
    return new KilnCanvas(element, context);
  },
};

addToLibrary({
  $KilnCanvas: KilnCanvas,
  $KilnCanvas__deps: ['$KilnSurface', '$kilnCanvases'],
  $kilnPresenters: kilnPresenters,
  $kilnPresenters__deps: ['$KilnCanvas', '$kilnCanvases'],

  kiln_canvas_attach__deps: ['$KilnInput', '$UTF8ToString', '$kilnPresenters', '$stringToNewUTF8'],
  /**
   * Gives a key, or 0 and a refusal from malloc.
   * @type {(address: number, takesInput: number, refusal: number) => number}
   */
  kiln_canvas_attach: (address, takesInput, refusal) => {
    const selector = UTF8ToString(address);
    try {
      const canvas = kilnPresenters.open(selector);
      if (takesInput) canvas.input = new KilnInput(canvas.element);
      return kilnCanvases.attach(canvas);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const text = stringToNewUTF8(`cannot attach to '${selector || 'canvas'}': ${message}`);
      HEAPU32[refusal >>> 2] = text;
      return 0;
    }
  },

  kiln_canvas_stop_listening__deps: ['$kilnPresenters'],
  /** @param {number} key */
  kiln_canvas_stop_listening: (key) => kilnPresenters.get(key).input?.stop(),

  kiln_canvas_measure__deps: ['$kilnPresenters'],
  /**
   * Gives the pixel ratio.
   * @type {(key: number, extent: number) => number}
   */
  kiln_canvas_measure: (key, extent) => {
    HEAP32.set(kilnPresenters.get(key).measure(), extent >>> 2);
    return devicePixelRatio;
  },

  kiln_canvas_next_event__deps: ['$kilnPresenters'],
  /** @type {(key: number, event: number) => boolean} */
  kiln_canvas_next_event: (key, event) => kilnPresenters.get(key).input?.takeEvent(event) ?? false,

  kiln_canvas_request_refresh__deps: ['$kilnPresenters', '$kilnPage', '$kilnWake'],
  /** Gives the number of the next refresh. */
  kiln_canvas_request_refresh: () => {
    const { refresh } = kilnPresenters;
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

  kiln_canvas_refresh_time__deps: ['$kilnPresenters'],
  /** @param {number} request for which the time is negative until it has come */
  kiln_canvas_refresh_time: (request) =>
    kilnPresenters.refresh.count >= request ? kilnPresenters.refresh.seconds : -1,
});
