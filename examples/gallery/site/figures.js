// The figures beside a scene. They are means over several frames, since ones that change in every
// frame cannot be read.
import { compact, duration, find } from './dom.js';

/**
 * @typedef {object} Frame
 * @property {number} seconds
 * @property {number} samples
 * @property {string} extent
 * @property {number} passes
 * @property {number} heap in bytes
 * @property {string} caption
 * @property {boolean} isFirst after a wait for a compiler or for the user
 * @property {boolean} isLast of its picture
 */

const millisecondsBetweenChanges = 300;
const noFrames = () => ({ frames: 0, seconds: 0, samples: 0, since: performance.now() });
/** The frames since the figures last changed, and those that the figures came from. */
let [recent, shown] = [noFrames(), noFrames()];

/** @param {{frames: number, seconds: number, samples: number}} sum */
function showSpeed({ frames, seconds, samples }) {
  if (samples === 0 || seconds === 0) return;
  find('#frame-time').textContent = duration(seconds / frames);
  find('#rate').textContent = compact(samples / seconds);
}

/** @param {Frame} frame */
export function countFrame({ seconds, samples, extent, passes, heap, caption, isFirst, isLast }) {
  // The first frame includes the wait. The last has only the samples that were left over, with a
  // whole frame's overhead. So neither shows the device's speed.
  if (isFirst) {
    [recent, shown] = [noFrames(), noFrames()];
  } else if (!isLast) {
    recent.frames += 1;
    recent.seconds += seconds;
    recent.samples += samples;
  }
  const milliseconds = performance.now() - recent.since;
  if (milliseconds < millisecondsBetweenChanges && !isLast) return;

  // The end cuts the last stretch short, so it joins the one before.
  const sum = (/** @type {keyof typeof recent} */ name) => recent[name] + (isLast ? shown[name] : 0);
  showSpeed({ frames: sum('frames'), seconds: sum('seconds'), samples: sum('samples') });
  const frameRate = (1000 * recent.frames) / milliseconds;
  find('#frame-rate').textContent = isLast ? 'Idle' : frameRate.toFixed(frameRate < 10 ? 1 : 0);
  Object.assign(find('#heap'), { value: heap, textContent: `${(heap / 1e6).toFixed(1)} MB` });
  find('#extent').textContent = extent;
  find('#passes').textContent = passes.toFixed(passes < 10 ? 1 : 0);
  find('#caption').textContent = caption;
  [recent, shown] = [noFrames(), recent];
}
