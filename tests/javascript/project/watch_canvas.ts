// Goes into the example's pages, and reports what their canvas comes to show.
const canvas = document.querySelector('canvas')!;

function pixelsShown() {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d')!;
  copy.drawImage(canvas, 0, 0);
  return copy.getImageData(0, 0, canvas.width, canvas.height).data;
}

async function nextPicture(isNew: (pixels: Uint8ClampedArray) => boolean) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const status = document.querySelector('[role=status]')?.textContent ?? '';
    if (status.includes('Error') || status.includes(':')) throw new Error(status);
    const pixels = pixelsShown();
    if (pixels[3] === 255 && isNew(pixels)) return pixels;
  }
}

async function watch() {
  const first = await nextPicture(() => true);
  const { width, height } = canvas;
  const at = (x: number, y: number) => [...first.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
  if (!document.querySelector('video')) return { width, height, squares: [at(10, 10), at(30, 10)], corner: at(20, 20) };
  const later = await nextPicture((pixels) => pixels.some((byte, index) => byte !== first[index]));
  // The test card has no more blue than 102, and the outline is white.
  return { width, height, hasOutline: later.some((byte, index) => index % 4 === 2 && byte > 150) };
}

watch().then((result) => console.log(JSON.stringify(result)));

export {};
