// saxpy as a page would batch it by hand: one pass, with each dispatch's parameters at an offset of
// its own in one uniform buffer.

const plain = {
  /** @type {(launches: number, n: number, a: number) => void} */
  launch: () => {},

  /** @type {(device: GPUDevice, x: GPUBuffer, y: GPUBuffer) => void} */
  prepare(device, x, y) {
    const code = `
      struct Parameters { n: u32, a: f32 }
      @group(0) @binding(0) var<uniform> parameters: Parameters;
      @group(0) @binding(1) var<storage, read> x: array<f32>;
      @group(0) @binding(2) var<storage, read_write> y: array<f32>;
      @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        if (id.x < parameters.n) { y[id.x] = parameters.a * x[id.x] + y[id.x]; }
      }`;
    const visibility = GPUShaderStage.COMPUTE;
    const layout = device.createBindGroupLayout({
      entries: [
        { binding: 0, visibility, buffer: { hasDynamicOffset: true } },
        { binding: 1, visibility, buffer: { type: 'read-only-storage' } },
        { binding: 2, visibility, buffer: { type: 'storage' } },
      ],
    });
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code }) },
    });
    const integers = new Uint32Array(1 << 16);
    const floats = new Float32Array(integers.buffer);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const uniform = device.createBuffer({ size: integers.byteLength, usage });
    const entries = [{ buffer: uniform, size: 16 }, { buffer: x }, { buffer: y }].map(
      (resource, binding) => ({ binding, resource }),
    );
    const group = device.createBindGroup({ layout, entries });
    const offsets = new Uint32Array(1);

    plain.launch = (launches, n, a) => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      for (let launch = 0; launch < launches; ++launch) {
        integers[launch * 64] = n;
        floats[launch * 64 + 1] = a;
        offsets[0] = launch * 256;
        pass.setBindGroup(0, group, offsets, 0, 1);
        pass.dispatchWorkgroups(Math.ceil(n / 256));
      }
      pass.end();
      device.queue.writeBuffer(uniform, 0, integers, 0, launches * 64);
      device.queue.submit([encoder.finish()]);
    };
  },
};

addToLibrary({
  $plain: plain,

  plain_prepare__deps: ['$plain'],
  /** @type {(device: number, x: number, y: number) => void} */
  plain_prepare: (device, x, y) => {
    const { objectOf } = Module['kilnWebGPU'];
    plain.prepare(objectOf(device), objectOf(x), objectOf(y));
  },

  plain_launch__deps: ['$plain'],
  /** @type {(launches: number, n: number, a: number) => void} */
  plain_launch: (launches, n, a) => plain.launch(launches, n, a),
});
