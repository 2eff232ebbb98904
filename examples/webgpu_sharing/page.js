// Plain WebGPU code that fills a buffer with a shader of its own, has a kiln kernel square it on the
// same device, and reads kiln's buffer back.

/**
 * @param {GPUDevice} device
 * @param {number} count
 */
function countUp(device, count) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      values[id.x] = f32(id.x + 1);
    }`;
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const buffer = device.createBuffer({ size: 4 * count, usage: GPUBufferUsage.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(count);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return buffer;
}

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 * @param {number} count
 */
async function readFloats(device, buffer, count) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const copy = device.createBuffer({ size: 4 * count, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, copy.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  return new Float32Array(copy.getMappedRange());
}

Module.onRuntimeInitialized = async () => {
  const { handleOf, objectOf } = Module.kilnWebGPU;
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('this example needs WebGPU');
  const device = await adapter.requestDevice();
  Module._use_device(handleOf(device));

  const count = 6;
  const squares = objectOf(Module._squares_of(handleOf(countUp(device, count)), count));
  const values = await readFloats(device, squares, count);
  console.log(`squares: ${values.join(' ')}`);
  Module._finish(values.every((value, index) => value === (index + 1) ** 2) ? 0 : 1);
};
