// Registers the gallery's tests with Node.js.
import { join } from 'node:path';
import { after, test } from 'node:test';

import { launchChromium, usesGpu } from '../../scripts/lib/browser/browsers.mjs';
import { build, isOurTurn, isWanted } from '../support/selection.mjs';
import { Visit } from './visit.mjs';

export { build };

/** How each back end's generated code looks. @type {Record<string, RegExp>} */
export const languages = { webgpu: /@compute/, webgl: /#version 300 es/, wasm: /\(module/ };
export const backends = Object.keys(languages);

/** @type {ReturnType<typeof launchChromium> | undefined} */
let browser;
after(async () => (await browser)?.close());

/**
 * @param {string} path
 * @param {import('./visit.mjs').Options} options
 * @param {(visit: Visit) => Promise<void>} use
 */
async function visit(path, options, use) {
  browser ??= launchChromium();
  await Visit.make(await browser, join(build, 'browser/gallery'), path, options, use);
}

const isShortRunInSoftware = !usesGpu && process.env.KILN_TEST_SLOW !== '1';

/** @typedef {import('./visit.mjs').Options & {slow?: boolean}} Options `slow` as in tests/support/slow_tests.hpp */

/** @param {Options} options */
function settings({ slow }) {
  const skip = slow && isShortRunInSoftware && 'it is slow on a software driver; scripts/test --all runs it';
  return { timeout: 500_000, skip };
}

/**
 * A test that visits a page. It fails if anything reaches the console.
 * @param {string} name
 * @param {string} path
 * @param {Options} options
 * @param {(visit: Visit) => Promise<void>} use
 */
export function testPage(name, path, options, use) {
  if (!isWanted(`gallery.${name}`) || !isOurTurn()) return;
  test(`gallery.${name}`, settings(options), () => visit(path, options, use));
}

/**
 * A test for each back end. They share one visit to a scene, which switches from each to the next.
 * @param {string} name
 * @param {string} path with a query
 * @param {Options} options
 * @param {(visit: Visit, backend: string) => Promise<void>} use
 */
export function testBackends(name, path, options, use) {
  const wanted = backends.filter((one) => isWanted(`gallery.${name}/${one}`));
  if (wanted.length === 0 || !isOurTurn()) return;
  test(`gallery.${name}`, settings(options), (tests) =>
    visit(`${path}&backend=${wanted[0]}`, options, async (scene) => {
      for (const backend of wanted) {
        await tests.test(`gallery.${name}/${backend}`, async () => {
          await (backend === wanted[0] ? scene.reach('finished') : scene.choose('backend', backend));
          await scene.expectBackend(backend);
          await use(scene, backend);
          scene.expectCleanConsole();
        });
      }
    }),
  );
}
