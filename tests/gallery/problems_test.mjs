// What a visitor reads when something goes wrong.
import assert from 'node:assert/strict';

import { canvas, wholeSet } from './pictures.mjs';
import { testPage } from './suite.mjs';

/**
 * @param {import('./visit.mjs').Visit} visit
 * @param {RegExp} words which the visitor reads first
 * @param {RegExp} detail which is folded away
 */
async function expectProblem(visit, words, detail) {
  await visit.reach('failed');
  assert.match(await visit.text('#status p'), words);
  assert.match(await visit.text('#status details:not([open])'), detail);
}

const offline = { blocked: '**/*.wasm', tolerated: /^Failed to load resource|wasm|falling back/ };
for (const page of ['fractal', 'benchmark']) {
  testPage(`the_${page}_says_what_to_do_if_the_program_does_not_load`, `${page}.html`, offline, (visit) =>
    expectProblem(visit, /^The gallery did not load\. .*reload the page/, /Error/),
  );
}

/** Gives the page `loseDevice`, which destroys the latest of WebGPU's. */
function exposeDevice() {
  const { prototype } = Reflect.get(globalThis, 'GPUDevice');
  prototype.createBuffer = new Proxy(prototype.createBuffer, {
    apply(create, device, parameters) {
      Reflect.set(globalThis, 'loseDevice', () => device.destroy());
      return Reflect.apply(create, device, parameters);
    },
  });
}

const onWebGpu = `fractal.html?${wholeSet}&backend=webgpu`;
const losing = { canvas, first: [exposeDevice], tolerated: /^kiln: .* the WebGPU device was lost/ };
testPage('a_lost_device_gets_advice_that_works', onWebGpu, losing, async (visit) => {
  await visit.reach('finished');
  await visit.page.evaluate('loseDevice()');
  await visit.drag(1);
  await expectProblem(visit, /^The browser took the device away.* Pick a back end/, /lost/);
  await visit.choose('backend', 'webgpu');
  assert.equal(await visit.text('#status'), '');
});
