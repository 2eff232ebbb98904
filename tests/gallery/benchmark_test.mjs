// The benchmark's page.
import assert from 'node:assert/strict';

import { backends, languages, testPage } from './suite.mjs';

testPage('the_benchmark_measures_each_back_end', 'benchmark.html', {}, async (visit) => {
  await visit.reach('ready');
  for (const [workload, backend] of [...backends.map((name) => ['floats', name]), ['sort', 'wasm']]) {
    const row = `#${workload}-${backend}`;
    await visit.page.dispatchEvent(row, 'click');
    await visit.reach('ready');
    assert.match(await visit.text(row), /[\d.]+ m?s a frame.*\d[KMB]? (pixels|particles)\/s · first run [\d.]+ m?s, with compiling/);
    assert.match(await visit.text('#generated pre'), languages[backend]);
  }
  assert.match(await visit.text('article:has(#floats-wasm) .key'), /^A frame is 1280 × 800 pixels. A longer bar is faster/);
});

/**
 * Whether a pane shows that text within the window.
 * @param {Element} pane
 * @param {string} text the whole of a coloured token
 */
function showsToken(pane, text) {
  const token = [...pane.querySelectorAll('i')].find(({ textContent }) => textContent === text);
  if (!token) return false;
  const { x, y, height } = token.getBoundingClientRect();
  return document.elementFromPoint(x + 1, y + height / 2) === token;
}

const phone = { context: { viewport: { width: 360, height: 400 } } };
testPage('a_bar_brings_its_kernel_into_view', 'benchmark.html', phone, async (visit) => {
  const { page } = visit;
  await visit.reach('ready');
  for (const click of ['measures', 'only shows']) {
    await page.evaluate(() => scrollTo(0, 0));
    await page.dispatchEvent('#path-tracer-wasm', 'click');
    await visit.reach('ready');
    await page.waitForSelector('#source pre:has-text("void trace_paths(")');
    assert.ok(await page.$eval('#source pre', showsToken, 'trace_paths'), `after a click that ${click}`);
  }
  assert.equal(await visit.text('#shown-title'), 'Path tracer, one pass, on Wasm');
  assert.match(await visit.text('#shown-figures'), /^[\d.]+ m?s a frame · .* pixels\/s/);
});
