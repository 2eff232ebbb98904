import { open } from 'kiln';
import { Rgba, blur, outline } from './filters.js';

const video = document.querySelector('video')!;
const status = document.querySelector('[role=status]')!;
const slider = (id: string) => document.querySelector<HTMLInputElement>(`#${id}`)!.valueAsNumber;
const complain = (error: unknown) => (status.textContent = `${error}`);

/** A ball that swings, for until there is a camera. */
function testCard() {
  const context = document.createElement('canvas').getContext('2d')!;
  const draw = (milliseconds: number) => {
    context.fillStyle = '#003366';
    context.fillRect(0, 0, 300, 150);
    context.fillStyle = '#ffcc00';
    context.beginPath();
    context.arc(150 + 90 * Math.sin(milliseconds / 500), 75, 40, 0, 2 * Math.PI);
    context.fill();
    requestAnimationFrame(draw);
  };
  draw(0);
  return context.canvas.captureStream();
}

async function play(stream: MediaStream) {
  video.srcObject = stream;
  await video.play();
}

async function filter() {
  const [gpu] = await Promise.all([open(), play(testCard())]);
  for (let count = 1; ; ++count) {
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    using frame = gpu.picture(video, Rgba);
    using soft = gpu.allocate(Rgba, frame.extent);
    blur(frame.extent, frame, soft, slider('radius'));
    outline(frame.extent, soft, frame, { strength: slider('strength'), colour: [1, 1, 1] });
    await gpu.present(frame, document.querySelector('canvas')!);
    status.textContent = `Frame ${count}, on ${gpu.backend}`;
  }
}

document.querySelector('button')!.onclick = () => navigator.mediaDevices.getUserMedia({ video: true }).then(play).catch(complain);
filter().catch(complain);
