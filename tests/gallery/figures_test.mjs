// The figures beside a scene. No device takes known times, so the test reports the frames.
import assert from 'node:assert/strict';

import { testPage } from './suite.mjs';

/** Runs in the page. Whole frames take a million samples a second, and the leftover one far fewer. */
async function reportPicture() {
  const { countFrame } = await import(new URL('figures.js', location.href).href);
  const whole = { seconds: 0.02, samples: 20_000, extent: '8×8', passes: 1, heap: 0, caption: '' };
  countFrame({ ...whole, seconds: 3, isFirst: true });
  countFrame(whole);
  await new Promise((resolve) => setTimeout(resolve, 320)); // So that the next frame changes the figures.
  countFrame(whole);
  countFrame({ ...whole, seconds: 0.01, samples: 50, isLast: true });
}

const alone = { blocked: '**/scene.js', tolerated: /^Failed to load resource/ };
testPage('the_last_figures_leave_out_a_leftover_tile', 'fractal.html', alone, async (visit) => {
  await visit.page.waitForLoadState();
  await visit.page.evaluate(reportPicture);
  assert.equal(await visit.text('#rate'), '1M');
  assert.equal(await visit.text('#frame-time'), '20.0 ms');
  assert.equal(await visit.text('#frame-rate'), 'Idle');
});
