// Opens an address in any of the browsers, and listens to the page's console.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';

import { findWebKit, launchChromium, launchFirefox } from './browsers.mjs';
import { openDisplay } from './display.mjs';

/**
 * @typedef {'chromium' | 'firefox' | 'webkit'} BrowserName
 *
 * `level` is 'log' for console.log, and another word for anything else, such as an uncaught error.
 * Give console.log one string of one line, such as JSON: browsers differ in how they show the rest.
 * @typedef {{level: string, text: string}} Message
 *
 * @typedef {object} Visit
 * @property {string} url
 * @property {(message: Message) => void} hear
 * @property {(error: Error) => void} fail
 * @property {(cleanUp: () => unknown) => void} atEnd runs them in reverse order
 *
 * The part of a page that Playwright and Puppeteer have in common.
 * @typedef {object} Page
 * @property {(event: any, listener: (value: any) => void) => unknown} on
 * @property {(url: string, options: {timeout: number}) => Promise<unknown>} goto
 */

const pageDied = 'the page died before it was done';
/** How long to wait for a browser's helper processes, since one in an endless loop never ends. */
const helpersMilliseconds = 10_000;

/**
 * @param {{close(): Promise<void>, newPage(): Promise<Page>}} browser
 * @param {Visit} visit
 */
async function drive(browser, { url, hear, fail, atEnd }) {
  atEnd(() => browser.close());
  const page = await browser.newPage();
  page.on('console', (message) => hear({ level: message.type(), text: message.text() }));
  page.on('pageerror', (error) => hear({ level: 'error', text: `${error}` }));
  for (const event of ['close', 'crash', 'error']) page.on(event, () => fail(new Error(pageDied)));
  page.goto(url, { timeout: 0 }).catch(fail);
}

/** @param {Visit} visit */
async function displayFor({ atEnd }) {
  const { env, close } = await openDisplay();
  atEnd(close);
  return env;
}

/**
 * Playwright drives only its own build of WebKit, and WebDriver does not pass on the console. So
 * this reads what WebKitGTK's own browser prints.
 * @param {Visit} visit
 */
async function startWebKit(visit) {
  const { url, hear, fail, atEnd } = visit;
  const home = mkdtempSync(join(tmpdir(), 'kiln-webkit-'));
  atEnd(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const folders = { XDG_CACHE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
  const env = { ...(await displayFor(visit)), ...folders, NO_AT_BRIDGE: '1' };
  const options = ['--enable-write-console-messages-to-stdout=true', '--autoplay-policy=allow'];
  const child = spawn(findWebKit(), [...options, url], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  const exit = once(child, 'exit');
  // Its helpers outlive it a little, and write to `home`. The pipes close when the last has ended.
  const close = once(child, 'close');
  atEnd(async () => {
    child.kill();
    await Promise.race([close, delay(helpersMilliseconds, undefined, { ref: false })]);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  });

  let complaints = '';
  const died = () => fail(new Error(`${pageDied}\n${complaints}`));
  exit.then(died);
  /** Of the latest message, which may have more lines. */
  let level = '';
  /** @param {string} line */
  const read = (line) => {
    const start = /^(?:\S*: |\[native code\]: )?CONSOLE (?:[A-Z]+ )??(LOG|INFO|DEBUG|WARN|ERROR) ?/.exec(line);
    if (start) level = start[1].toLowerCase();
    else if (/^($|\*\* |\(\S+:\d+\): |libEGL |MESA)/.test(line)) level = ''; // From GTK or Mesa.
    if (level) return hear({ level, text: line.slice(start?.[0].length) });
    complaints += `${line}\n`;
    if (line.includes('WebProcess CRASHED')) died();
  };
  // Despite the option's name, version 2.50 writes to standard error.
  for (const stream of [child.stdout, child.stderr]) createInterface(stream).on('line', read);
}

/** @type {Record<BrowserName, (visit: Visit) => Promise<void>>} */
const starters = {
  chromium: async (visit) => drive(await launchChromium(), visit),
  firefox: async (visit) => drive(await launchFirefox(await displayFor(visit)), visit),
  webkit: startWebKit,
};

/**
 * Shows a page in a new browser, with nothing stored, until `listen` returns something other than
 * undefined. Then closes the browser and gives that. Rejects if `listen` throws or the page dies.
 * @template Result
 * @param {BrowserName} browser
 * @param {string} url
 * @param {(message: Message) => Result | undefined} listen
 * @param {{seconds?: number}} [options] after which to give up
 * @returns {Promise<Result>}
 */
export async function visit(browser, url, listen, { seconds } = {}) {
  /** @type {(() => unknown)[]} */
  const cleanUps = [];
  let isOver = false;
  try {
    return await new Promise((resolve, fail) => {
      const stop = (/** @type {string} */ signal) => fail(new Error(`stopped by ${signal}`));
      for (const signal of ['SIGINT', 'SIGTERM']) {
        process.once(signal, stop);
        cleanUps.push(() => process.off(signal, stop));
      }
      /** @param {Message} message */
      const hear = (message) => {
        try {
          const result = isOver ? undefined : listen(message);
          if (result === undefined) return;
          resolve(result);
        } catch (error) {
          fail(error);
        }
        isOver = true;
      };
      const startTimer = () => {
        if (seconds === undefined) return;
        setTimeout(() => fail(new Error(`the page was not done after ${seconds} s`)), seconds * 1000).unref();
      };
      starters[browser]({ url, hear, fail, atEnd: (step) => cleanUps.unshift(step) }).then(startTimer, fail);
    });
  } finally {
    isOver = true;
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
