import { defaultDevice, init, lax, numpy as np } from '@jax-js/jax';

import { canvas, img, measure, radius } from './measure.js';

measure(async () => {
  await Promise.all([init('webgpu'), img.decode()]);
  defaultDevice('webgpu');
  const [width, height] = ([canvas.width, canvas.height] = [img.naturalWidth, img.naturalHeight]);
  const context = canvas.getContext('2d')!;
  context.drawImage(img, 0, 0);
  const pixels = context.getImageData(0, 0, width, height);
  const side = 2 * radius + 1;
  const weights = Float32Array.from({ length: side * side }, (_, at) =>
    Math.exp((-2 * (((at % side) - radius) ** 2 + (Math.floor(at / side) - radius) ** 2)) / (radius * radius + 1)),
  );
  const filter = np.array(weights).div(weights.reduce((sum, weight) => sum + weight)).reshape([1, 1, side, side]);
  const planes = np.array(Float32Array.from(pixels.data)).reshape([1, height, width, 4]).transpose([3, 0, 1, 2]);
  pixels.data.set(await lax.conv(planes, filter, [1, 1], 'SAME').transpose([1, 2, 3, 0]).data());
  context.putImageData(pixels, 0, 0);
});
