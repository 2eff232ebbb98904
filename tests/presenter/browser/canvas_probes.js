// Lets canvas_test.cpp play the page's part, and watch what kiln asks of the browser.

const kilnProbes = {
  /** @type {Record<string, number>} */
  counts: {},
  /** @type {WeakSet<ImageData>} */
  images: new WeakSet(),

  /** @param {number} selector */
  find: (selector) =>
    /** @type {HTMLCanvasElement} */ (document.querySelector(UTF8ToString(selector))),

  /**
   * @param {any} prototype
   * @param {string} method
   * @param {string} name of the count
   * @param {(this: any, ...parameters: any[]) => number | boolean} step
   */
  count(prototype, method, name, step = () => 1) {
    const original = prototype[method];
    kilnProbes.counts[name] = 0;
    prototype[method] = function (/** @type {any[]} */ ...parameters) {
      kilnProbes.counts[name] += Number(step.apply(this, parameters));
      return original.apply(this, parameters);
    };
  },

  start() {
    const { count, images } = kilnProbes;
    const fenceBytes = 8;
    count(WebGL2RenderingContext.prototype, 'readPixels', 'readbacks');
    count(GPUBuffer.prototype, 'mapAsync', 'readbacks', /** @this {GPUBuffer} */ function () {
      return this.size > fenceBytes;
    });
    const context = CanvasRenderingContext2D.prototype;
    count(context, 'putImageData', 'images', (image) => !images.has(image) && !!images.add(image));
    count(context, 'putImageData', 'pictures');
    count(context, 'drawImage', 'pictures');
  },

  /** @type {Record<string, (canvas: HTMLCanvasElement, text: string) => unknown>} */
  actions: {
    remove: (canvas) => canvas.remove(),
    replace: (canvas) => canvas.replaceWith(canvas.cloneNode()),
    claim: (canvas, kind) => canvas.getContext(kind),
    style: (canvas, text) => (canvas.style.cssText += text),
    rule(canvas, text) {
      const textContent = `#${canvas.id} { ${text} }`;
      document.head.append(Object.assign(document.createElement('style'), { textContent }));
    },
    destroyDevice: () => Module['kilnWebGPU'].device.destroy(),
    width: (canvas, text) => (canvas.width = Number(text)),
    density: (_, text) => Reflect.set(globalThis, 'devicePixelRatio', Number(text)),
    key: (canvas, key) => canvas.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true })),
    point(canvas, text) {
      const [type, pointerId, x, y, deltaY] = text.split(' ');
      const { left, top } = canvas.getBoundingClientRect();
      const place = { clientX: left + Number(x), clientY: top + Number(y) };
      canvas.dispatchEvent(
        type === 'wheel'
          ? new WheelEvent(type, { ...place, deltaY: Number(deltaY) })
          : new PointerEvent(type, { ...place, pointerId: Number(pointerId) }),
      );
    },
  },
};

addToLibrary({
  $kilnProbes: kilnProbes,
  $kilnProbes__deps: ['$UTF8ToString'],
  $kilnProbes__postset: 'kilnProbes.start();',

  kiln_test_add_canvas__deps: ['$kilnProbes'],
  /** @param {number} selector */
  kiln_test_add_canvas: (selector) => {
    const id = UTF8ToString(selector).slice(1);
    document.body.append(Object.assign(document.createElement('canvas'), { id }));
  },

  kiln_test_act__deps: ['$kilnProbes'],
  /** @type {(selector: number, action: number, text: number) => void} */
  kiln_test_act: (selector, action, text) => {
    kilnProbes.actions[UTF8ToString(action)](kilnProbes.find(selector), UTF8ToString(text));
  },

  kiln_test_read_canvas__deps: ['$kilnProbes'],
  /** @type {(selector: number, extent: number, words: number) => void} */
  kiln_test_read_canvas: (selector, extent, words) => {
    const canvas = kilnProbes.find(selector);
    HEAP32.set([canvas.width, canvas.height], extent >>> 2);
    const image = words && canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height);
    if (image) HEAPU8.set(image.data, words >>> 0);
  },

  kiln_test_count__deps: ['$kilnProbes'],
  /** @param {number} name */
  kiln_test_count: (name) => kilnProbes.counts[UTF8ToString(name)],

  kiln_test_count_objects__deps: ['$GL', '$kilnCanvases', '$kilnWasm', '$kilnWebGPU'],
  /** All that JavaScript keeps for C++. */
  kiln_test_count_objects: () =>
    [...Object.values(GL).filter(Array.isArray), Object.values(kilnWasm.pools), kilnWebGPU.queues]
      .flat()
      .filter((entry) => entry instanceof Object).length +
    kilnCanvases.attached.size +
    kilnWasm.marks.size +
    kilnWebGPU.held.size,

  kiln_test_count_fence_names__deps: ['$GL'],
  kiln_test_count_fence_names: () => GL.syncs.length,
});
