import { InvalidArgument } from 'kiln';

import { type Cases, Skipped, equal, fails, range } from './check.js';
import { Rgba, invert } from './kernels.js';

// No row of it is a multiple of 256 bytes.
const [width, height] = [67, 5];
const bytes = range(width * height).flatMap((n) => [n % 256, (n * 7) % 256, n >> 2, 255]);
const inverted = bytes.map((byte, index) => (index % 4 === 3 ? byte : 255 - byte));
const pixels = () => new ImageData(Uint8ClampedArray.from(bytes), width, height);

function painted(data = pixels()) {
  const canvas = new OffscreenCanvas(data.width, data.height);
  canvas.getContext('2d')!.putImageData(data, 0, 0);
  return canvas;
}

const shownOn = (canvas: OffscreenCanvas) => canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height).data;

async function imageElement() {
  const image = new Image(10, 10); // Its size on the page does not count.
  image.src = URL.createObjectURL(await painted().convertToBlob());
  await image.decode();
  return image;
}

const inNode = typeof OffscreenCanvas === 'undefined' ? new Skipped('Node.js has no canvases') : undefined;

export const pictureCases: Cases = {
  async bytes_are_a_picture(gpu) {
    const source = { width, height, data: Uint8ClampedArray.from(bytes) };
    using image = gpu.picture(source, Rgba);
    invert(image.extent, image);
    equal(await image.cast('u8').download(), inverted);
  },

  async every_source_arrives_as_it_was_at_the_call(gpu) {
    if (inNode) return inNode;
    const [canvas, bitmap] = [painted(), await createImageBitmap(pixels())];
    const frames = typeof VideoFrame === 'undefined' ? [] : [new VideoFrame(painted(), { timestamp: 0 })];
    const elements = typeof Image === 'undefined' ? [] : [await imageElement()];
    using busy = gpu.allocate(Rgba, [9, 3]);
    invert([3, 9], busy.transposed()); // A new variant, which holds the rest back.
    const images = [pixels(), canvas, bitmap, ...frames, ...elements].map((source) => gpu.picture(source));
    for (const source of [bitmap, ...frames]) source.close();
    canvas.getContext('2d')!.clearRect(0, 0, width, height);
    for (const image of images) {
      equal([image.extent, await image.cast('u8').download()], [[width, height], bytes]);
      image.dispose();
    }
    await fails(InvalidArgument, 'has no pixels', () => gpu.picture(bitmap));
  },

  async alpha_is_kept_apart_from_colour(gpu) {
    if (inNode) return inNode;
    const data = new ImageData(Uint8ClampedArray.of(255, 0, 255, 51, 0, 255, 0, 255), 2, 1);
    using image = gpu.picture(await createImageBitmap(painted(data)));
    equal(await image.cast('u8').download(), data.data);
    const canvas = new OffscreenCanvas(1, 1);
    await gpu.present(image, canvas);
    equal(shownOn(canvas), [255, 0, 255, 255, 0, 255, 0, 255]);
    await gpu.present(image, canvas, { alpha: true });
    equal(shownOn(canvas), data.data);
  },

  async a_view_is_shown_on_a_canvas(gpu) {
    if (inNode) return inNode;
    using image = gpu.picture(painted(), Rgba);
    invert(image.extent, image);
    const canvas = new OffscreenCanvas(1, 1);
    await gpu.present(image, canvas);
    equal([canvas.width, canvas.height, shownOn(canvas)], [width, height, inverted]);
    await gpu.present(image.subview([1, 2], [2, 1]).transposed(), canvas);
    equal([canvas.height, shownOn(canvas)], [2, inverted.slice((2 * width + 1) * 4, (2 * width + 3) * 4)]);

    const taken = new OffscreenCanvas(1, 1);
    taken.getContext('bitmaprenderer');
    await fails(InvalidArgument, 'other than "2d"', () => gpu.present(image, taken));
    // @ts-expect-error
    await fails(InvalidArgument, 'must be a 2D view', () => gpu.present(image.slice('y', 0), canvas));
  },
};
