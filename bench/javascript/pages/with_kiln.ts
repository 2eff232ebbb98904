import { open } from 'kiln';

import { Rgba, blur } from './filters.js';
import { canvas, img, measure, radius } from './measure.js';

measure(async () => {
  const [gpu] = await Promise.all([open({ backend: 'webgpu' }), img.decode()]);
  using source = gpu.picture(img, Rgba);
  using target = gpu.allocate(Rgba, source.extent);
  blur(target.extent, source, target, radius);
  await gpu.present(target, canvas);
});
