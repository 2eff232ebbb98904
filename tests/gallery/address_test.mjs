// What a link does to a page, and what a page does to its link.
import assert from 'node:assert/strict';

import { canvas, expectAlike, expectChange, expectLikeHost, still, wholeSet } from './pictures.mjs';
import { testPage } from './suite.mjs';

/** @typedef {import('./visit.mjs').Visit} Visit */

/** @param {Visit} visit */
const parametersOf = ({ page }) => new URL(page.url()).searchParams;

/**
 * Steers, and then opens the address afresh. Returns the picture from before that.
 * @param {Visit} visit
 */
async function steerAndReload(visit) {
  await visit.reach('finished');
  await expectChange(visit, () => visit.drag(1));
  await expectChange(visit, () => visit.page.mouse.wheel(0, -200));
  await visit.page.waitForTimeout(400); // The page's timer for the address is shorter, so it has fired.
  const [picture, caption] = [await visit.picture(), await visit.text('#caption')];
  await visit.page.reload();
  await visit.reach('finished');
  assert.equal(await visit.text('#caption'), caption);
  return picture;
}

const abyss = 'fractal.html?place=abyss&detail=full&samples=1&backend=wasm';
testPage('a_link_keeps_a_deep_zoom_exactly', abyss, { canvas }, async (visit) => {
  const picture = await steerAndReload(visit);
  assert.deepEqual(await visit.picture(), picture);
  assert.equal(parametersOf(visit).get('place'), null);
  assert.match(visit.page.url(), /view=-0\.7436438870\d+,0\.131825904\d+,[\d.]+e-11/);

  await expectChange(visit, () => visit.choose('place', 'whole-set'));
  assert.equal(parametersOf(visit).get('view'), null);
  assert.equal(parametersOf(visit).get('place'), 'whole-set');
});

const flake = `spheres=10&${still}`;
testPage('a_link_keeps_an_orbit', `sphereflake.html?${flake}&backend=wasm`, { canvas }, async (visit) => {
  await visit.reach('finished');
  assert.equal(parametersOf(visit).get('view'), null);
  expectAlike(await steerAndReload(visit), await visit.picture());
  await expectLikeHost(visit, 'sphereflake', `${flake}&view=${parametersOf(visit).get('view')}`);
});

/** WebGPU is listed, and then gives no device. */
function refuseDevices() {
  const { prototype } = Reflect.get(globalThis, 'GPUAdapter');
  prototype.requestDevice = () => Promise.reject(new DOMException('no device today', 'OperationError'));
}

const onWebGpu = `fractal.html?${wholeSet}&backend=webgpu`;
testPage('a_back_end_that_does_not_open_gives_way_to_another', onWebGpu, { canvas, first: [refuseDevices] }, async (visit) => {
  await visit.reach('finished');
  const backend = await visit.page.getAttribute('body', 'data-backend');
  assert.match(`${backend}`, /^(webgl|wasm)$/);
  assert.match(await visit.text('#fallback p'), new RegExp(`^WebGPU does not work here, .* drawn with ${backend}\\.$`, 'i'));
  assert.match(await visit.text('#fallback details'), /No device today/);
});

const strays = `utm_source=news&=&kiln_frames=1&kiln_log=launch&kiln_doubles=many&note=${'x'.repeat(9000)}`;
const nonsense = ['samples=-1', 'detail=most', 'view=1,2', 'view=0,0,1,1', 'view=0,nan,1', 'view=0,0,0', 'view=9,0,1'];
const littered = `fractal.html?${wholeSet}&kiln_backend=wasm&${strays}&${nonsense.join('&')}`;
testPage('unknown_parameters_and_nonsense_values_are_ignored', littered, { canvas }, async (visit) => {
  await visit.reach('finished');
  await visit.expectBackend('wasm');
  await expectLikeHost(visit, 'fractal', wholeSet);
  const notices = await visit.page.locator('#notices p').allTextContents();
  const named = notices.map((text) => text.match(/“(.*)”.* was ignored/)?.[1]);
  assert.deepEqual(named, nonsense.map((setting) => setting.split('=')[0]));
  assert.doesNotMatch(visit.page.url(), /kiln_/);
});

testPage('a_back_end_that_no_page_has_gives_way_to_another', `fractal.html?${wholeSet}&backend=cuda`, { canvas }, async (visit) => {
  await visit.reach('finished');
  const used = await visit.text('#backends input:checked + span');
  assert.equal(await visit.text('#fallback p'), `“cuda” does not work here, so this picture is drawn with ${used}.`);
  await visit.choose('backend', used === 'Wasm' ? 'webgl' : 'wasm');
  assert.equal(await visit.text('#fallback'), '');
});
