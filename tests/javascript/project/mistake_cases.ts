// Each line after an expected error must fail twice: in tsc, and when it runs.
import { InvalidArgument, OutOfMemory, copy, inclusiveScan, open, reduce, sort } from 'kiln';

import { type Cases, equal, fails } from './check.js';
import { Particle, advance, number_cells, refuse, saxpy, sum_groups, swap_fields } from './kernels.js';

const refused = (words: string, call: () => unknown) => fails(InvalidArgument, words, call);

export const mistakeCases: Cases = {
  async wrong_arguments_are_named(gpu) {
    using x = gpu.allocate('f32', 4);
    using whole = gpu.allocate('i32', 4);
    using particles = gpu.allocate(Particle, 4);
    // @ts-expect-error
    await refused("cannot launch 'saxpy': it takes 4 arguments (extent, a, x, y), and was given 3", () => saxpy(4, x, x));
    // @ts-expect-error
    await refused('and was given 5', () => saxpy(4, 1, x, x, x));
    // @ts-expect-error
    await refused("a must be a number, and is '1'", () => saxpy(4, '1', x, x));
    // @ts-expect-error
    await refused('x must be a contiguous 1D view of f32, and is a 1D view of i32', () => saxpy(4, 1, whole, x));
    // @ts-expect-error
    await refused('and is a 2D view of f32', () => saxpy(4, 1, x.reshape([2, 2]), x));
    // @ts-expect-error
    await refused('y must be a writable contiguous 1D view of f32, and is a read-only', () => saxpy(4, 1, x, x.readonly()));
    // @ts-expect-error
    await refused('and is an object (Float32Array)', () => saxpy(4, 1, new Float32Array(4), x));
    // @ts-expect-error
    await refused('the extent must be [x, y, z] in whole numbers, and is 4', () => number_cells(4, whole.reshape([2, 2, 1])));
    // @ts-expect-error
    await refused('must be groups', () => sum_groups(4, 1, whole, whole));
    // @ts-expect-error
    await refused('view of Flags, and is a 1D view of Particle', () => swap_fields(4, particles));
    // @ts-expect-error
    await refused('forces.pull.y must be a number, and is undefined', () => advance(4, particles, { pull: { x: 1 } }, 1));
    // @ts-expect-error
    await refused('must be an array or a Float32Array', () => x.upload(new Int32Array(4)));
    // @ts-expect-error
    await refused('must be a view of f32', () => copy(x, whole));
    // @ts-expect-error
    await refused('cannot run sort: the keys must be a view of numbers', () => sort(particles));
    // @ts-expect-error
    await refused("one of 'sum', 'min', 'max'", () => reduce(x, 'product'));
    // @ts-expect-error
    await refused("a module's type, or one of", () => gpu.allocate('float', 4));
    // @ts-expect-error
    await refused("and is 'cuda'", () => open({ backend: 'cuda' }));
    // @ts-expect-error
    await refused("and is 'check'", () => open({ check: true }));
  },

  async wrong_values_are_named_and_lose_nothing(gpu) {
    using x = gpu.upload('f32', [1, 2, 3, 4]);
    await refused('which must be an integer from -2147483648 to 2147483647, and is 1.5', () => gpu.launch(refuse, 1, 1.5));
    await refused('Use accelerator.launch', () => refuse(1, 1));
    await refused('and is a strided 1D view', () => saxpy(2, 1, x.reshape([2, 2]).slice('x', 0), x));
    await refused('and is -1', () => saxpy(-1, 1, x, x));
    await refused("cannot launch 'saxpy'", () => (saxpy(5, 1, x, x), gpu.synchronize()));
    await refused('does not fit in an extent of 4', () => x.subview(2, 3));
    await refused('cannot upload 1 elements to a view of 4', () => x.upload([1]));
    await refused('data[1] must be an integer from 0 to 255, and is 256', () => gpu.upload('u8', [1, 256]));
    await refused('the sizes differ', () => inclusiveScan(x, x.subview(1)));
    await fails(OutOfMemory, 'bytes', () => (gpu.allocate('f64', 2 ** 40), gpu.synchronize()));
    equal(await x.download(), [1, 2, 3, 4]);
  },

  async what_is_disposed_is_refused(gpu) {
    using x = gpu.allocate('f32', 4);
    const gone = gpu.allocate('f32', 4);
    const part = gone.subview(1);
    gone.dispose();
    gone.dispose();
    await refused('after its buffer was disposed', () => saxpy(1, 1, part, x));
    await refused('after its buffer was disposed', () => part.download());

    const other = await open({ backend: gpu.backend });
    const foreign = other.upload('f32', [1]);
    await refused("on the launch's accelerator", () => saxpy(1, 1, x, foreign));
    saxpy(1, 1, foreign, foreign);
    const last = foreign.download();
    other.dispose();
    equal(await last, [2]);
    await refused('accelerator has been disposed', () => other.allocate('f32', 1));
    await refused('accelerator has been disposed', () => foreign.download());
  },
};
