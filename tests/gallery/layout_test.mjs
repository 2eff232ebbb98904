// A scene's page as a visitor sees it, with the canvas in its own place.
import assert from 'node:assert/strict';

import { testPage } from './suite.mjs';

const path = 'fractal.html?place=whole-set&samples=1&backend=wasm';
const upright = { width: 360, height: 640 };

testPage('an_arrow_pans_or_scrolls_but_not_both', path, { context: { viewport: upright } }, async (visit) => {
  const { page } = visit;
  await visit.reach('finished');
  await visit.redraw(() => page.keyboard.press('ArrowDown'));
  assert.match(page.url(), /view=-0.65,-0.125/);
  assert.equal(await page.evaluate(() => scrollY), 0);

  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const bottom = await page.evaluate(() => scrollY);
  await page.keyboard.press('ArrowUp');
  await page.waitForFunction((from) => scrollY < from, bottom);
  // A zoom comes after any pan that the arrow made.
  await page.keyboard.press('-');
  await page.waitForURL(/view=.*,1\.56/);
  assert.match(page.url(), /view=-0.65,-0.125/);
});

/**
 * Whether the element's top and bottom are in the window, with nothing over them.
 * @param {Element} element
 */
function isInSight(element) {
  const { left, width, top, bottom } = element.getBoundingClientRect();
  return [top + 1, bottom - 1].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
}

testPage('a_phone_shows_the_settings_beside_the_picture', path, { context: { viewport: upright } }, async (visit) => {
  const { page } = visit;
  await visit.reach('finished');
  assert.ok(await page.$eval('#choices fieldset', isInSight), 'the first setting needs no scrolling');
  for (const size of [{ width: 800, height: 360 }, upright]) {
    await page.setViewportSize(size);
    for (const setting of await page.locator('fieldset').all()) {
      await page.evaluate(() => scrollBy(0, document.querySelector('.viewer')?.getBoundingClientRect().top ?? 0));
      await setting.evaluate((fieldset) => {
        scrollBy(0, Math.max(fieldset.getBoundingClientRect().bottom - innerHeight, 0));
      });
      const place = `${await setting.locator('legend').textContent()} at ${size.width}×${size.height}`;
      assert.ok(await setting.evaluate(isInSight), place);
      assert.ok(await page.$eval('.stage', isInSight), `the picture, with ${place}`);
    }
  }
});
