// Copies a picture of the page's to a buffer of RGBA words. A shader does the second half, since
// WebGPU's own copy from a texture needs rows of a multiple of 256 bytes.

const kilnTextureReader = {
  /** @type {WeakMap<KilnQueue, GPUComputePipeline>} */
  pipelines: new WeakMap(),

  /** @param {KilnQueue} queue */
  pipelineOf(queue) {
    const { device } = queue;
    const code = `
      @group(0) @binding(0) var<uniform> first: u32;
      @group(0) @binding(1) var<storage, read_write> words: array<u32>;
      @group(0) @binding(2) var picture: texture_2d<f32>;

      @compute @workgroup_size(16, 8) fn store(@builtin(global_invocation_id) pixel: vec3u) {
        let size = textureDimensions(picture);
        if (any(pixel.xy >= size)) { return; }
        words[first + pixel.y * size.x + pixel.x] = pack4x8unorm(textureLoad(picture, pixel.xy, 0));
      }`;
    const pipeline =
      kilnTextureReader.pipelines.get(queue) ??
      device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
    kilnTextureReader.pipelines.set(queue, pipeline);
    return pipeline;
  },

  /**
   * The queue has no batch open, so its buffer for arguments is free.
   * @param {KilnQueue} queue
   * @param {GPUBufferBinding} words
   * @param {number} first
   * @param {GPUTexture} texture
   */
  store(queue, words, first, texture) {
    const { device, ring } = queue;
    const pipeline = kilnTextureReader.pipelineOf(queue);
    device.queue.writeBuffer(ring, 0, Uint32Array.of(first));
    const resources = [{ buffer: ring, size: 16 }, words, texture.createView()];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(Math.ceil(texture.width / 16), Math.ceil(texture.height / 8));
    pass.end();
    device.queue.submit([encoder.finish()]);
  },
};

addToLibrary({
  $kilnTextureReader: kilnTextureReader,

  kiln_webgpu_capture__deps: ['$kilnCaptures', '$kilnCommands'],
  /** @type {(handle: number, key: number) => boolean} */
  kiln_webgpu_capture: (handle, key) => {
    const queue = kilnCommands.queue(handle);
    const { device } = queue;
    const capture = kilnCaptures[key];
    const size = [capture.width, capture.height];
    if (Math.max(...size) > device.limits.maxTextureDimension2D) return false;
    let isTaken = false;
    const check = queue.attempt('read a picture', () => {
      const { COPY_DST, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
      const usage = COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING;
      const texture = device.createTexture({ size, format: 'rgba8unorm', usage });
      Object.assign(capture, { texture, release: () => queue.run(() => texture.destroy()) });
      device.queue.copyExternalImageToTexture({ source: capture.source }, { texture }, size);
      isTaken = true;
    });
    if (isTaken) queue.report(check);
    return isTaken;
  },

  kiln_webgpu_store_capture__deps: ['$kilnCaptures', '$kilnCommands', '$kilnTextureReader'],
  /** @type {(handle: number, words: number, bytes: number, first: number, key: number) => void} */
  kiln_webgpu_store_capture: (handle, words, bytes, first, key) => {
    const { texture } = kilnCaptures[key];
    kilnCommands.run(handle, [words], (queue, buffer) => {
      queue.submit();
      queue.check('read a picture', () => {
        kilnTextureReader.store(queue, { buffer, size: bytes >>> 0 }, first, texture);
      });
    });
  },
});
