import { KernelFault, UnsupportedFeature, copy, open } from 'kiln';

import { type Cases, Skipped, equal, fails, range } from './check.js';
import * as kernels from './kernels.js';

export const kernelCases: Cases = {
  async work_stays_in_order_while_a_kernel_compiles(gpu) {
    const data = Float32Array.of(1, 2, 3);
    using y = gpu.allocate('f32', 3);
    {
      using x = gpu.upload(data);
      kernels.saxpy(3, 10, x.readonly(), y);
      data.fill(100);
      x.upload(data);
      data.fill(-1);
      kernels.saxpy(2, 1, x, y);
      kernels.saxpy(3, 1, y, y);
    }
    const before = y.download();
    y.upload([7, 8, 9]);
    equal(await before, [220, 240, 60]);
    equal(await y.download(), [7, 8, 9]);
  },

  async structs_are_plain_objects(gpu) {
    const first: kernels.Particle = { x: 1, y: 2, velocity: [0.1, 0], charge: kernels.Charge.negative, is_alive: true, steps: BigInt(2 ** 60) };
    using particles = gpu.upload(kernels.Particle, [first]);
    using masses = gpu.upload('f32', [0.5]);
    kernels.advance(1, particles, { pull: { x: 4, y: 8 }, weights: [[0, 3], [5, 0]], masses }, 3);
    equal(await particles.download(), [{ ...first, x: 7, y: -38, velocity: [0.1, 0.1], is_alive: false, steps: first.steps + BigInt(3) }]);
  },

  async every_kind_of_number_arrives(gpu) {
    using out = gpu.allocate('f64', 9);
    kernels.widen(1, out, true, -128, 65535, 2 ** 32 - 1, -(2 ** 40) - 1, 0.333, 257, [1, 2.5], [3, 4]);
    equal(await out.download(), [1, -128, 65535, 2 ** 32 - 1, -(2 ** 40) - 1, 0.3330078125, 256, 2.5, 4]);
  },

  async halves_round_as_the_device_does(gpu) {
    const awkward = [0, -0, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 2 ** -25, 3 * 2 ** -25, 65519, 65520, -1e9, Infinity, 2 ** -14, 1 + 2 ** -8];
    const values = Float32Array.from([...awkward, ...range(500).map((n) => (-1.05) ** (n - 250))]);
    using input = gpu.upload(values);
    using halves = gpu.allocate('f16', values.length);
    using brains = gpu.allocate('bf16', values.length);
    kernels.round_to_halves(values.length, input, halves, brains);
    using ownHalves = gpu.upload('f16', values);
    using ownBrains = gpu.upload('bf16', values);
    equal(await ownHalves.cast('u16').download(), await halves.cast('u16').download());
    equal(await ownBrains.cast('u16').download(), await brains.cast('u16').download());
    equal(await halves.subview(0, 10).download(), [0, -0, 1, 1 + 2 ** -9, 0, 2 ** -23, 65504, Infinity, -Infinity, Infinity]);
  },

  async views_narrow_a_buffer(gpu) {
    using cells = gpu.allocate('i32', [3, 2, 2]);
    kernels.number_cells([2, 2, 1], cells.subview([1, 0, 1]));
    const plane = cells.slice('z', 1);
    kernels.negate(2, plane.slice('x', 2));
    equal(await plane.transposed().download(), [0, 0, 0, 10, -1, -11]);
    kernels.add_through_pointers(3, plane.slice('y', 1), cells.reshape(12).subview(1));
    copy(plane.slice('y', 1), cells.reshape(12).subview(4, 3));
    equal(await cells.download(), [0, 0, 10, -11, 0, 10, -11, 0, -1, 0, 10, -11]);
  },

  async groups_share_memory(gpu) {
    using values = gpu.upload(Int32Array.from(range(8)));
    using sums = gpu.allocate('i32', 2);
    const launch = () => kernels.sum_groups({ count: 2, size: 4, sharedBytes: 16 }, 10, values, sums);
    if (!gpu.device.features.has('barriers')) return fails(UnsupportedFeature, 'lacks', () => (launch(), gpu.synchronize()));
    launch();
    equal(await sums.download(), [60, 220]);
  },

  async templates_lambdas_and_bit_fields_are_exported(gpu) {
    using longs = gpu.upload('i64', [3, -(2 ** 31)]);
    using numbers = gpu.upload('i32', [10]);
    using flags = gpu.upload(kernels.Flags, [Uint8Array.of(0x21, 0, 0, 0)]);
    kernels.square_longs(2, longs);
    await kernels.function.warmUp(1, numbers);
    kernels.function(1, numbers);
    kernels.swap_fields(1, flags);
    equal(await Promise.all([longs.download(), numbers.download(), flags.download()]), [[9, BigInt(2 ** 62)], [55], [[0x12, 0, 0, 0]]]);
  },

  async a_fault_rejects_one_wait(gpu) {
    using kept = gpu.upload('i32', [5]);
    gpu.launch(kernels.refuse, 4, 2);
    await fails(KernelFault, "'refuse'", () => gpu.synchronize());
    equal(await kept.download(), [5]);
  },

  async ready_made_code_gives_the_bits_of_compiled_code(gpu) {
    if (gpu.backend !== 'webgpu') return new Skipped('only webgpu has ready-made code');
    const start = Float32Array.from(range(999), (n) => n / 7);
    using early = gpu.upload(start);
    using late = gpu.upload(start);
    kernels.waves(999, early);
    await kernels.waves.warmUp(999, late);
    kernels.waves(999, late);
    equal(await early.download(), await late.download());
  },

  async checked_mode_names_the_line({ backend }) {
    using gpu = await open({ backend, checked: true });
    using values = gpu.allocate('f32', 3);
    kernels.saxpy(4, 1, values, values);
    await fails(KernelFault, 'kernels.cpp:12', () => values.download());
  },

  async a_device_and_its_buffers_are_shared({ backend, gpuDevice }) {
    if (backend !== 'webgpu') return equal(gpuDevice, undefined);
    const device = gpuDevice as any;
    using gpu = await open({ device });
    equal(gpu.gpuDevice === device, true);
    const [copySource, copyTarget, storage] = [4, 8, 128];
    const theirs = device.createBuffer({ size: 16, usage: copySource | copyTarget | storage });
    device.queue.writeBuffer(theirs, 0, Float32Array.of(1, 2, 3, 4));
    using borrowed = gpu.borrow('f32', theirs, { offset: 4 });
    using own = gpu.allocate('f32', 4);
    kernels.saxpy(3, 2, borrowed, own.subview(1));
    await gpu.flush();
    const { buffer, offset, size } = own.subview(2).gpuBinding;
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, offset, theirs, 4, size);
    device.queue.submit([encoder.finish()]);
    equal(await borrowed.download(), [6, 8, 4]);
  },
};
