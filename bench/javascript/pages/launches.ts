// The page's time for a launch from JavaScript, beside the same dispatches batched by hand.
import { open } from 'kiln';

import { plain } from './plain_saxpy.js';
import { saxpy } from './saxpy.js';

const [count, samples] = [256, 101];
const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1];

async function main() {
  const gpu = await open({ backend: 'webgpu' });
  const x = gpu.upload(new Float32Array(count).fill(1));
  const [own, theirs] = [gpu.allocate('f32', count), gpu.allocate('f32', count)];
  plain.prepare(gpu.gpuDevice, x.gpuBinding.buffer, theirs.gpuBinding.buffer);
  await saxpy.warmUp(count, 1, x, own);
  const ways = {
    kiln(launches: number) {
      for (let launch = 0; launch < launches; ++launch) saxpy(count, 1, x, own);
      gpu.flush();
    },
    raw: (launches: number) => plain.launch(launches, count, 1),
  };
  const rows = [];
  for (const launches of [1000, 100, 1]) {
    const times: Record<string, number[]> = { kiln: [], raw: [] };
    for (let sample = 0; sample < samples; ++sample) {
      for (const [name, way] of Object.entries(ways)) {
        const start = performance.now();
        way(launches);
        times[name].push(((performance.now() - start) * 1000) / launches);
        await gpu.synchronize();
      }
    }
    rows.push({ launches, kiln: median(times.kiln), raw: median(times.raw) });
  }
  const sums = [(await own.download())[0], (await theirs.download())[0]];
  console.log(JSON.stringify({ rows, isRight: sums.every((sum) => sum === 1101 * samples) }));
}
main();
