// usage: node gallery_test.mjs BUILD_FOLDER [FILTER]
// `scripts/test gallery` builds what this needs, and runs it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import './address_test.mjs';
import './benchmark_test.mjs';
import './figures_test.mjs';
import './layout_test.mjs';
import './problems_test.mjs';
import { expectFlat, takeCensus, trackObjects } from './census.mjs';
import { canvas, expectChange, expectLikeHost, still, wholeSet } from './pictures.mjs';
import { backends, languages, testBackends, testPage } from './suite.mjs';

/** @typedef {import('./visit.mjs').Visit} Visit */

for (const [scene, settings, kernel] of [
  ['particles', `motion=paused&particles=4k&${still}`, 'void blend('],
  ['path-tracer', still, 'Colour trace('],
  ['ray-marcher', `motion=paused&${still}`, 'void march_rays('],
  ['sphereflake', `spheres=91&${still}`, 'void trace_objects('],
  ['network', `motion=paused&start=10-steps&${still}`, 'void show_learning('],
  ['fractal', wholeSet, 'void mandelbrot('],
]) {
  const name = `${scene.replace('-', '_')}_matches_the_host_and_follows_a_drag`;
  testBackends(name, `${scene}.html?${settings}`, { canvas }, async (visit, backend) => {
    await expectLikeHost(visit, scene, settings);

    assert.match(await visit.text('#frame-time'), /^[\d.]+ m?s$/);
    assert.notEqual(await visit.text('#device'), '');
    assert.match(await visit.text('#generated pre'), languages[backend]);
    assert.ok((await visit.text('#source pre')).includes(kernel));

    // Only the fractal is cheap enough to drag there and back on each back end.
    if (scene === 'fractal' || backend === 'wasm') await expectChange(visit, () => visit.drag(1));
    if (scene === 'fractal') await visit.redraw(() => visit.drag(-1));
  });
}

const deep = 'place=julia-island&doubles=plain-float&detail=full&samples=1';
testBackends('a_deep_zoom_follows_the_double_mode', `fractal.html?${deep}`, { canvas }, async (visit, backend) => {
  if (backend === 'wasm') return expectLikeHost(visit, 'fractal', deep); // Its doubles are always real.
  await expectChange(visit, () => visit.choose('doubles', backend === 'webgpu' ? 'exact' : 'float-pair'));
  await expectLikeHost(visit, 'fractal', deep);
  await visit.choose('doubles', 'plain-float');
});

/**
 * @param {Visit} visit
 * @param {number[]} from where each finger starts, along a line through the canvas
 * @param {number[]} to
 */
async function touch({ page }, from, to) {
  const session = await page.context().newCDPSession(page);
  const fingers = (/** @type {number[]} */ places) => places.map((x, id) => ({ x, y: 16, id }));
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(from) });
  await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(to) });
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

const phone = { canvas, context: { hasTouch: true, deviceScaleFactor: 2 } };
testPage('a_dense_screen_follows_fingers_wheel_keys_and_resizing', `fractal.html?${wholeSet}&backend=wasm`, phone, async (visit) => {
  await visit.reach('finished');
  assert.equal(await visit.text('#extent'), '96×64');
  await expectChange(visit, () => touch(visit, [10], [30]));
  assert.match(await visit.text('#caption'), /^Zoom 1,/);
  await expectChange(visit, () => touch(visit, [19, 29], [14, 34]));
  assert.match(await visit.text('#caption'), /^Zoom 2,/);
  await expectChange(visit, () => visit.page.press('#view', '-'));
  assert.match(await visit.text('#caption'), /^Zoom 1.6,/);
  await visit.page.mouse.move(24, 16);
  await expectChange(visit, () => visit.page.mouse.wheel(0, 300));
  await expectChange(visit, () => visit.choose('palette', 'forest'));
  assert.match(visit.page.url(), /palette=forest/);
  await visit.redraw(() => visit.page.$eval('#view', (view) => (view.style.width = '20px')));
  assert.equal(await visit.text('#extent'), '40×64');
});

function removeFeatures() {
  Reflect.deleteProperty(WebAssembly, 'promising');
  Reflect.deleteProperty(WebAssembly, 'Suspending');
  Reflect.deleteProperty(Navigator.prototype, 'gpu');
  Reflect.deleteProperty(Navigator.prototype, 'serviceWorker');
}

testPage(
  'without_webgpu_jspi_or_isolation_it_says_why_and_runs_the_rest',
  `fractal.html?${wholeSet}&backend=webgpu&palette=<b>mauve</b>`,
  { canvas, isolated: false, first: [removeFeatures], tolerated: /^kiln-isolate.js: it needs/ },
  async (visit) => {
    await visit.reach('finished');
    const standIn = await visit.page.getAttribute('body', 'data-backend');
    assert.match(await visit.text('#fallback p'), new RegExp(`^WebGPU does not work here, .* with ${standIn}\\.$`, 'i'));
    assert.match(await visit.text('#missing p'), /^WebGPU is not available in this browser. To use it, /);
    assert.match(await visit.text('#missing details'), /WebGPU/);
    assert.match(await visit.text('#notices'), /'<b>mauve<\/b>'; use one of ember, /);
    assert.ok(await visit.page.isDisabled('input[value=webgpu]'));
    for (const backend of ['webgl', 'wasm']) {
      if (!(await visit.page.isChecked(`input[value=${backend}]`))) await visit.choose('backend', backend);
      await visit.expectBackend(backend);
      await expectLikeHost(visit, 'fractal', wholeSet);
    }
    assert.equal(await visit.page.evaluate(() => crossOriginIsolated), false);
  },
);

const plainHost = { canvas, isolated: false };
testPage('a_host_needs_no_headers', `fractal.html?${wholeSet}&backend=wasm`, plainHost, async (visit) => {
  await visit.page.waitForFunction(() => crossOriginIsolated);
  await visit.reach('finished');
  await expectLikeHost(visit, 'fractal', wholeSet);
});

testPage('the_index_shows_its_pictures_and_leads_to_each_page', '', {}, async ({ page }) => {
  await page.waitForLoadState();
  await page.$$eval('img', (images) => Promise.all(images.map((image) => image.decode())));
  const links = await page.$$eval('a.card', (cards) => cards.map((card) => card.getAttribute('href')));
  assert.equal(links.length, 7);
  for (const link of links) assert.ok((await fetch(new URL(`${link}`, page.url()))).ok);
});

testPage('the_index_says_what_kiln_is_and_how_to_get_it', '', {}, async (visit) => {
  await visit.page.waitForLoadState();
  assert.match(await visit.text('.hero p'), /kiln is a C\+\+ library/);
  const section = await visit.page.getAttribute('.hero a', 'href');
  const commands = (await visit.text(`${section} pre`)).split('\n').filter((line) => !line.startsWith('#'));
  assert.ok(commands.includes('scripts/run'));
  const manual = ['README.md', 'docs/building.md'].map((file) => readFileSync(new URL(`../../${file}`, import.meta.url)));
  for (const command of commands) assert.ok(manual.join().includes(command), `the manual has no '${command}'`);
});

/** Frames come as fast as they are drawn, in place of sixty a second. */
function hurryFrames() {
  const { port1, port2 } = new MessageChannel();
  /** @type {FrameRequestCallback[]} */
  const waiting = [];
  port1.onmessage = () => waiting.shift()?.(performance.now());
  const paced = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => {
    if (!Reflect.get(globalThis, 'isHurried')) return paced(callback);
    port2.postMessage(waiting.push(callback));
    return 0;
  };
}

/**
 * Zooms in and out by turns, so that each frame is a new picture.
 * @param {number} count
 */
async function drawFrames(count) {
  Reflect.set(globalThis, 'isHurried', true);
  for (let frame = 0; frame < count; ++frame) {
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key: '+-'[frame % 2], bubbles: true }));
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(document.body, { attributeFilter: ['data-state'] });
    });
  }
  Reflect.set(globalThis, 'isHurried', false);
}

/** @type {import('./visit.mjs').Options} */
const tracked = { canvas: [32, 8], first: [trackObjects, hurryFrames] };

const quick = `fractal.html?${wholeSet}&samples=1`;

/** @param {number} switches a multiple of three */
const staysFlatOverSwitches = (switches) => async (/** @type {Visit} */ visit) => {
  const switchTimes = async (/** @type {number} */ count) => {
    for (let n = 1; n <= count; ++n) await visit.choose('backend', backends[n % 3]);
    await visit.expectBackend(backends[0]);
    return takeCensus(visit.page);
  };
  await visit.reach('finished');
  expectFlat(await switchTimes(3), await switchTimes(switches));
};

testPage('six_switches_leave_memory_and_objects_flat', quick, tracked, staysFlatOverSwitches(6));
testPage('fifty_switches_leave_memory_and_objects_flat', quick, { ...tracked, slow: true }, staysFlatOverSwitches(51));

/** @param {number} frames on each of the three back ends */
const staysFlatOverFrames = (frames) => async (/** @type {Visit} */ visit) => {
  const draw = async (/** @type {number} */ count) => {
    await visit.page.evaluate(drawFrames, count);
    await visit.reach('finished');
    return takeCensus(visit.page);
  };
  expectFlat(await draw(30), await draw(frames));
};

testBackends('three_hundred_frames_leave_memory_and_objects_flat', quick, tracked, staysFlatOverFrames(100));
testBackends('two_thousand_frames_leave_memory_and_objects_flat', quick, { ...tracked, slow: true }, staysFlatOverFrames(700));
