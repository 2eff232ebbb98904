import { open } from 'kiln';
import { Rgba, blur } from './filters.js';

async function main() {
  const img = document.querySelector('img')!;
  const [gpu] = await Promise.all([open(), img.decode()]);
  using source = gpu.picture(img, Rgba);
  using target = gpu.allocate(Rgba, source.extent);
  blur(target.extent, source, target, 4);
  await gpu.present(target, document.querySelector('canvas')!);
}
main();
