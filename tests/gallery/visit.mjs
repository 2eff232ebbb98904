// A visit to one of the gallery's pages in Chromium.
import assert from 'node:assert/strict';

import { serveFolder } from '../../scripts/lib/browser/server.mjs';

/**
 * @typedef {object} Options
 * @property {[number, number]} [canvas] its size in CSS pixels, in place of the page's choice
 * @property {boolean} [isolated] whether the host sends the headers; by default it does
 * @property {import('playwright-core').BrowserContextOptions} [context]
 * @property {(() => void)[]} [first] run in the page before its own scripts
 * @property {string} [blocked] a pattern of the files that fail to arrive
 * @property {RegExp} [tolerated] messages in the console that this visit provokes
 */

export class Visit {
  /** @type {string[]} */
  messages = [];

  /**
   * @param {import('playwright-core').Page} page
   * @param {RegExp} [tolerated]
   */
  constructor(page, tolerated) {
    this.page = page;
    this.tolerated = tolerated;
    page.setDefaultTimeout(120_000); // Software devices on a busy machine compile slowly.
    page.on('console', (message) => this.messages.push(message.text()));
    page.on('crash', () => page.context().close());
    page.on('pageerror', (error) => this.messages.push(String(error)));
  }

  /**
   * Opens a page, gives it to `use`, and then checks that the console has stayed empty and that the
   * page fits a phone. The site is never at the root of its host.
   * @param {import('playwright-core').Browser} browser
   * @param {string} site a folder
   * @param {string} path
   * @param {Options} options
   * @param {(visit: Visit) => Promise<void>} use
   */
  static async make(browser, site, path, { canvas, isolated = true, ...options }, use) {
    const { server, address } = await serveFolder(site, { isolated, under: '/some/where/' });
    const viewport = options.context?.viewport ?? { width: 360, height: 200 };
    const context = await browser.newContext({ viewport, ...options.context });
    try {
      for (const script of options.first ?? []) await context.addInitScript(script);
      if (options.blocked) await context.route(options.blocked, (route) => route.abort());
      if (canvas) await context.addInitScript(sizeCanvas, canvas);
      const visit = new Visit(await context.newPage(), options.tolerated);
      await visit.page.goto(address + path, { waitUntil: 'commit' });
      await use(visit);
      visit.expectCleanConsole();
      const width = await visit.page.evaluate(() => document.documentElement.scrollWidth);
      assert.equal(width, viewport.width, 'the page is too wide for a phone');
    } finally {
      await context.close();
      server.close();
    }
  }

  expectCleanConsole() {
    assert.deepEqual(this.messages.splice(0).filter((text) => !this.tolerated?.test(text)), []);
  }

  /** @param {string} backend */
  async expectBackend(backend) {
    assert.equal(await this.page.getAttribute('body', 'data-backend'), backend);
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.page.textContent(selector)) ?? '';
  }

  /** @param {string} state of the page, which fails the test if it is `failed` instead */
  async reach(state) {
    const selector = `body[data-state=${state}], body[data-state=failed]`;
    const body = await this.page.waitForSelector(selector, { state: 'attached' });
    const reached = await body.getAttribute('data-state');
    await body.dispose();
    if (state !== 'failed') assert.notEqual(reached, 'failed', await this.text('#status'));
  }

  /**
   * Acts, and waits for the picture that comes of it.
   * @param {() => Promise<unknown>} act
   */
  async redraw(act) {
    await this.page.evaluate(() => delete document.body.dataset.state);
    await act();
    await this.reach('finished');
  }

  /**
   * @param {string} name
   * @param {string} option
   */
  choose(name, option) {
    const button = this.page.locator(`input[name=${name}][value="${option}"]`);
    return this.redraw(() => button.dispatchEvent('click'));
  }

  /** @param {number} way 1 or -1 */
  async drag(way) {
    const { mouse } = this.page;
    await mouse.move(24, 16);
    await mouse.down();
    await mouse.move(24 + 16 * way, 16 + 4 * way);
    await mouse.up();
  }

  /** What the screen shows where the canvas is, with nothing over it. */
  async picture() {
    // The last image may still be on its way to the canvas.
    await this.page.evaluate(async () => {
      for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);
    });
    return this.decode(await this.page.locator('#view').screenshot());
  }

  /**
   * @param {Buffer} png
   * @returns {Promise<number[]>} red, green and blue bytes
   */
  decode(png) {
    return this.page.evaluate(async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(image.width, image.height);
      const context = canvas.getContext('2d', { willReadFrequently: true });
      context?.drawImage(image, 0, 0);
      const { data = [] } = context?.getImageData(0, 0, image.width, image.height) ?? {};
      return [...data].filter((_, index) => index % 4 < 3);
    }, [...png]);
  }
}

/**
 * Puts the canvas in the top left corner, and hides the rest, which is slow to paint in software.
 * @param {number[]} size
 */
function sizeCanvas([width, height]) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    body { visibility: hidden }
    #view { visibility: visible; position: fixed; top: 0; left: 0; z-index: 1; outline: none }
    #view { width: ${width}px; height: ${height}px }`);
  document.adoptedStyleSheets = [sheet];
}
