import tgpu, { common, d } from 'typegpu';

import { canvas, img, measure, radius, snapshot } from './measure.js';

measure(async () => {
  const [root] = await Promise.all([tgpu.init(), img.decode()]);
  const size = [img.naturalWidth, img.naturalHeight] as const;
  [canvas.width, canvas.height] = size;
  const texture = root.createTexture({ size, format: 'rgba8unorm' }).$usage('sampled', 'render');
  texture.write(await createImageBitmap(img));
  const fragment = tgpu.fragmentFn({ in: { at: d.builtin.position }, out: d.vec4f })`{
    var sum = vec4f();
    for (var y = -${radius}; y <= ${radius}; y++) {
      for (var x = -${radius}; x <= ${radius}; x++) {
        let place = clamp(vec2i(in.at.xy) + vec2i(x, y), vec2i(), vec2i(textureDimensions(source)) - 1);
        sum += exp(-2 * f32(x * x + y * y) / ${radius * radius + 1}) * vec4f(textureLoad(source, place, 0).rgb, 1);
      }
    }
    return sum / sum.a;
  }`.$uses({ source: texture.createView(d.texture2d()) });
  const pipeline = root.createRenderPipeline({ vertex: common.fullScreenTriangle, fragment });
  pipeline.withColorAttachment({ view: root.configureContext({ canvas }) }).draw(3);
  snapshot();
  await root.device.queue.onSubmittedWorkDone();
});
