// Times a page from the start of its load until its blur has been drawn.
export const img = document.querySelector('img')!;
export const canvas = document.querySelector('canvas')!;
export const radius = 4;

let picture: Promise<ImageBitmap> | undefined;

/** A WebGPU canvas can be read only in the task that draws on it. */
export const snapshot = () => (picture ??= createImageBitmap(canvas));

export async function measure(draw: () => Promise<void>) {
  // A task holds up the timer for as long as it runs.
  let [latest, longestTask] = [performance.now(), 0];
  const beat = setInterval(() => {
    longestTask = Math.max(longestTask, performance.now() - latest);
    latest = performance.now();
  });
  await draw();
  const milliseconds = performance.now();
  const files = performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname);
  const copy = new OffscreenCanvas(1, 1).getContext('2d')!;
  await new Promise((resolve) => setTimeout(resolve, 10));
  clearInterval(beat);
  copy.drawImage(await snapshot(), -20, -20);
  console.log(JSON.stringify({ milliseconds, longestTask, files, corner: [...copy.getImageData(0, 0, 1, 1).data] }));
}
