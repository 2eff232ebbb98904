import * as kiln from 'kiln';

import { type Cases, Skipped, equal, fails, range } from './check.js';
import { Rgba } from './kernels.js';

const scattered = (count: number, limit: number) => range(count).map((n) => ((n * n * 7919) % 10007) % limit);
const runningSums = (values: number[], total = 0) => values.map((value) => (total += value));

export const algorithmCases: Cases = {
  async folds(gpu) {
    const values = scattered(5000, 200);
    using numbers = gpu.upload('f32', values);
    using large = gpu.upload('u32', [2 ** 32 - 1, 2 ** 32 - 1]);
    equal(await kiln.reduce(numbers), runningSums(values)[4999]);
    equal(await kiln.reduce(large), 2 ** 33 - 2);
    equal(await kiln.reduce(large.cast('i32')), -2);
    equal(await kiln.reduce(numbers.subview(0, 0), 'min'), Infinity);
    kiln.inclusiveScan(numbers, numbers);
    equal(await numbers.download(), runningSums(values));
  },

  async sorts_and_moves(gpu) {
    using keys = gpu.upload('f32', [3, NaN, -1, 3, 0.5]);
    using colours = gpu.upload(Rgba, range(5).map((r) => ({ r, g: 0, b: 0, a: 9 })));
    kiln.sortByKey(keys, colours, 'descending');
    equal(await keys.download(), [3, 3, 0.5, -1, NaN]);
    equal((await colours.download()).map(({ r }) => r), [0, 3, 4, 2, 1]);
    using indices = gpu.allocate('u32', 5);
    kiln.sequence(indices, 4, -1);
    kiln.gather(keys, indices, keys);
    kiln.fill(keys.subview(1, 4).reshape([2, 2]).slice('x', 1), 8);
    equal(await keys.download(), [NaN, -1, 8, 3, 8]);
    kiln.scatter(keys, indices, keys.subview(1));
    await fails(kiln.KernelFault, 'index 4 is outside an output of 4', () => gpu.synchronize());
  },

  async every_type(gpu) {
    if (gpu.device.kind === 'software') return new Skipped('a software driver takes minutes to compile them all');
    for (const type of ['i8', 'u8', 'i16', 'u16', 'i32', 'u32', 'i64', 'u64', 'f16', 'bf16', 'f32', 'f64'] as const) {
      const values = scattered(12, 9).map((value) => (type.startsWith('u') ? value : value - 4));
      const read = async (view: kiln.ReadonlyView<typeof type>) => Array.from<unknown, number>(await view.download(), Number);
      using input = gpu.upload(type, values);
      using output = gpu.allocate(type, 12);
      const folds = await Promise.all([kiln.reduce(input), kiln.reduce(input, 'min'), kiln.reduce(input, 'max')]);
      equal(folds, [runningSums(values)[11], Math.min(...values), Math.max(...values)]);
      kiln.exclusiveScan(input, output, 'sum', 5);
      equal(await read(output), runningSums([5, ...values.slice(0, 11)]));
      kiln.inclusiveScan(input, output, 'max');
      equal(await read(output), values.map((_, index) => Math.max(...values.slice(0, index + 1))));

      kiln.sequence(output);
      kiln.sortByKey(input, output);
      equal(await read(output), range(12).sort((a, b) => values[a] - values[b]));
      const distinct = [...new Set(values)].sort((a, b) => a - b);
      equal(await read(output.subview(0, await kiln.unique(input, output))), distinct);
      kiln.sort(input, 'descending');
      equal(await read(input), values.sort((a, b) => b - a));
    }
  },

  async counts_and_selections(gpu) {
    const values = scattered(3000, 7);
    using bytes = gpu.upload('u8', values, [100, 30]);
    using bins = gpu.allocate('u32', 7);
    kiln.histogram(bytes, bins);
    equal(await bins.download(), range(7).map((bin) => values.filter((value) => value === bin).length));
    using flags = gpu.upload('bool', values.map((value) => value > 4));
    const count = await kiln.copyIf(bytes, flags, bytes);
    equal(await bytes.reshape(3000).subview(0, count).download(), values.filter((value) => value > 4));
    equal(await kiln.unique(bins.subview(7), bins), 0);
  },
};
