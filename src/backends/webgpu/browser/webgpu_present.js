// Draws a buffer of RGBA words on a canvas of the accelerator's own.

const KilnPainter = class {
  /** @param {KilnQueue} queue */
  constructor(queue) {
    const { device } = queue;
    this.queue = queue;
    this.canvas = new OffscreenCanvas(1, 1);
    this.context = /** @type {GPUCanvasContext} */ (this.canvas.getContext('webgpu'));
    const format = navigator.gpu.getPreferredCanvasFormat();
    this.context.configure({ device, format, alphaMode: 'premultiplied' });
    const code = `
      struct Place { first: u32, x_stride: u32, y_stride: u32, set_bits: u32 }
      @group(0) @binding(0) var<uniform> place: Place;
      @group(0) @binding(1) var<storage> words: array<u32>;

      @vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
        return vec4f(select(-1., 3., corner == 1), select(-1., 3., corner == 2), 0, 1);
      }

      @fragment fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
        let word = words[place.first + u32(pixel.x) * place.x_stride + u32(pixel.y) * place.y_stride];
        let straight = unpack4x8unorm(word | place.set_bits);
        return vec4f(straight.rgb * straight.a, straight.a);
      }`;
    const module = device.createShaderModule({ label: 'present', code });
    this.pipeline = device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format }] },
    });
  }

  /**
   * The queue has no batch open, so its buffer for arguments is free.
   * @param {GPUBufferBinding} words
   * @param {number} first
   * @param {Uint32Array} layout
   */
  paint(words, first, [width, height, xStride, yStride, setBits]) {
    const { device, ring } = this.queue;
    kilnCanvases.resize(this.canvas, width, height);
    const place = Uint32Array.of(first, xStride, yStride, setBits);
    device.queue.writeBuffer(ring, 0, place);
    const resources = [{ buffer: ring, size: place.byteLength }, words];
    const group = device.createBindGroup({
      layout: this.pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });

    const encoder = device.createCommandEncoder();
    const view = this.context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(this.pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return this.canvas;
  }
};

/** @type {WeakMap<KilnQueue, KilnPainter>} */
const kilnPainters = new WeakMap();

addToLibrary({
  $KilnPainter: KilnPainter,
  $kilnPainters: kilnPainters,

  kiln_webgpu_present__deps: ['$KilnPainter', '$kilnCanvases', '$kilnCommands', '$kilnPainters'],
  /** @type {(handle: number, words: number, bytes: number, first: number, layout: number, key: number, number: number) => void} */
  kiln_webgpu_present: (handle, words, bytes, first, layout, key, number) => {
    const [canvas, numbers] = [kilnCanvases.get(key), kilnCanvases.layoutAt(layout)];
    kilnCommands.run(handle, [words], (queue, buffer) => {
      queue.submit();
      queue.check('present an image', () => {
        const painter = kilnPainters.get(queue) ?? new KilnPainter(queue);
        kilnPainters.set(queue, painter);
        canvas.show(number, painter.paint({ buffer, size: bytes >>> 0 }, first, numbers));
      });
    });
  },
});
