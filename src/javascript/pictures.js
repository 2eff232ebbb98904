// Pictures from the page, and onto its canvases.
import { checkedCodec } from './elements.js';
import { InvalidArgument, wrong } from './errors.js';
import { core, finish, slate } from './runtime.js';
import { makeBuffer, readable } from './views.js';

/** @import { Element } from './elements.js' */
/** @import { Line } from './line.js' */
/** @import { Buffer } from './views.js' */

/** It is the most that WebGPU promises for a texture. */
const longestSide = 8192;

let latestKey = 0;
/** @type {Map<boolean, OffscreenCanvasRenderingContext2D>} by whether it is read from */
const spareCanvases = new Map();
/** @type {WeakMap<object, KilnSurface>} */
const surfaces = new WeakMap();

/** @param {any} source */
function sizeOf(source) {
  const width = source?.naturalWidth ?? source?.videoWidth ?? source?.displayWidth ?? source?.width;
  const height = source?.naturalHeight ?? source?.videoHeight ?? source?.displayHeight ?? source?.height;
  if (!Number.isInteger(width) || !Number.isInteger(height)) {
    throw wrong('a picture', 'an img, a video, a canvas, an ImageData, an ImageBitmap or a VideoFrame', source);
  }
  const hasCurrentFrame = 2;
  if (width < 1 || height < 1 || source.complete === false || source.readyState < hasCurrentFrame) {
    throw new InvalidArgument(
      "this picture has no pixels: it has not loaded, or it was closed. Await an img's decode(), or a video's play()",
    );
  }
  return [width, height];
}

/** @type {(source: any, width: number, height: number, isRead: boolean) => OffscreenCanvasRenderingContext2D} */
function drawn(source, width, height, isRead) {
  const make = () => new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: isRead });
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (spareCanvases.get(isRead) ?? make());
  spareCanvases.set(isRead, context);
  core.kilnCanvases.resize(context.canvas, width, height);
  context.globalCompositeOperation = 'copy';
  context.drawImage(source, 0, 0, width, height);
  return context;
}

/** @type {(source: any, width: number, height: number) => Uint8Array} */
function pixelsOf(source, width, height) {
  try {
    const { data } = source.data ? source : drawn(source, width, height, true).getImageData(0, 0, width, height);
    if (data.length !== width * height * 4 || data.BYTES_PER_ELEMENT !== 1) throw new Error('its data is not four bytes for each pixel');
    return new Uint8Array(data.buffer, data.byteOffset, data.length);
  } catch (error) {
    spareCanvases.clear(); // One that has had another site's picture can never be read again.
    throw new InvalidArgument(`cannot read this picture: ${Object(error).message}`, { cause: error });
  }
}

/**
 * The source may have changed by the time that the buffer's turn comes, so a texture gets it now.
 * False if the back end cannot do that.
 * @param {Line} line
 * @param {any} source
 * @param {Buffer} image
 */
function copyOnDevice(line, source, image) {
  const [key, [width, height]] = [++latestKey, image.axes];
  /** @type {KilnCapture} */
  const capture = { source, width, height, drawn: () => drawn(source, width, height, false) };
  core.kilnCaptures[key] = capture;
  const isCaptured = core._kiln_capture(line.accelerator, key);
  line.queue(() => {
    try {
      if (isCaptured) finish(core._kiln_store_capture(line.accelerator, image.writeAt(slate), key));
    } finally {
      capture.release?.();
      delete core.kilnCaptures[key];
    }
  });
  return isCaptured;
}

/**
 * @param {{line: Line}} owner
 * @param {any} source
 * @param {Element} element
 */
export function picture(owner, source, element) {
  if (checkedCodec(element).size !== 4) throw wrong("a pixel's type", 'one of four bytes', element);
  const [width, height] = sizeOf(source);
  const image = makeBuffer(owner, element, [width, height], false);
  try {
    if (source.data || !copyOnDevice(owner.line, source, image)) image.write(pixelsOf(source, width, height));
    return image;
  } catch (error) {
    image.dispose();
    throw error;
  }
}

/** @param {any} canvas */
function surfaceOf(canvas) {
  if (typeof canvas?.getContext !== 'function') throw wrong('what is drawn on', 'a canvas or an OffscreenCanvas', canvas);
  const known = surfaces.get(canvas);
  if (known) return known;
  let context = null;
  try {
    // Unless told, Chromium takes a canvas off the GPU once the page has read from it.
    context = canvas.getContext('2d', { willReadFrequently: false });
  } catch (error) {
    throw new InvalidArgument(`cannot draw on this canvas: ${Object(error).message}`, { cause: error });
  }
  if (!context) throw new InvalidArgument('this canvas has a context other than "2d", and always will. Give kiln a new one');
  const surface = new core.KilnSurface(context);
  surfaces.set(canvas, surface);
  return surface;
}

/**
 * @param {Line} line
 * @param {unknown} view
 * @param {unknown} canvas
 * @param {boolean} hasAlpha
 */
export async function present(line, view, canvas, hasAlpha) {
  const image = readable('an image', view);
  if (image.rank !== 2 || image.codec.size !== 4 || image.offset % 4 !== 0) {
    throw wrong('an image', 'a 2D view of elements of four bytes', image);
  }
  if (image.line !== line) throw wrong('an image', 'on the accelerator that presents it', image);
  if (image.axes.some((side) => side < 1 || side > longestSide)) {
    throw wrong("an image's extent", `1 to ${longestSide} pixels on each side`, image.extent);
  }
  const surface = surfaceOf(canvas);
  await line.wait(() =>
    finish(core._kiln_show(line.accelerator, image.writeAt(slate), core.kilnCanvases.attach(surface), hasAlpha)),
  );
}
