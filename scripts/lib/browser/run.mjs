// Runs a program that `kilnc em++` built in a browser, and passes on its output and exit status.
import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parseArgs } from 'node:util';

import { openChromium, openFirefox } from './browsers.mjs';
import { serve } from './server.mjs';

const usage = `usage: node run.mjs [OPTION ...] PROGRAM.js [-- ARGUMENT ...]

KILN_ variables go into the page's URL. CI and GTEST_ ones reach a program that exports ENV.

  --firefox        use Firefox in place of Chromium
  --no-isolation   serve the page without COOP and COEP, so it has no SharedArrayBuffer
  --no-jspi        remove JSPI from the page
  --save FILE      at exit, fill FILE from the file of its name in a program that exports FS`;

/**
 * What harness.js sends.
 * @typedef {{out?: string, err?: string, status?: number, saved?: string}} Report
 */

function readCommandLine() {
  const flag = /** @type {const} */ ({ type: 'boolean' });
  const { values, positionals } = parseArgs({
    options: { firefox: flag, 'no-isolation': flag, 'no-jspi': flag, save: { type: 'string' } },
    allowPositionals: true,
  });
  const [program, ...parameters] = positionals;
  if (program === undefined) throw new Error(usage);
  if (!existsSync(program)) throw new Error(`there is no file ${program}`);
  return { ...values, program, parameters };
}

/** @typedef {ReturnType<typeof readCommandLine>} Options */

/** @param {RegExp} pattern */
function variables(pattern) {
  return Object.entries(process.env).flatMap(([name, value]) =>
    pattern.test(name) && value ? [[name, value]] : [],
  );
}

/** @param {Options} options */
function settingsOfPage(options) {
  return {
    program: basename(options.program),
    parameters: options.parameters,
    variables: Object.fromEntries(variables(/^(CI$|GTEST_)/)),
    removesJspi: options['no-jspi'] ?? false,
    save: options.save && basename(options.save),
  };
}

/** @param {Options} options */
async function run(options) {
  const server = await serve(dirname(options.program), settingsOfPage(options), {
    isolated: !options['no-isolation'],
  });
  const query = variables(/^KILN_/).map(([name, value]) => [name.toLowerCase(), value]);
  const { browser, page } = await (options.firefox ? openFirefox() : openChromium());
  try {
    return await new Promise((resolve, reject) => {
      /** @param {Report} report */
      const receive = ({ out, err, status, saved }) => {
        if (out !== undefined) process.stdout.write(`${out}\n`);
        if (err !== undefined) process.stderr.write(`${err}\n`);
        if (saved !== undefined && options.save) writeFileSync(options.save, saved);
        if (status !== undefined) resolve(status);
      };
      page.on('console', (message) => {
        receive(message.type() === 'log' ? { out: message.text() } : { err: message.text() });
      });
      for (const event of ['close', 'crash', 'error']) {
        page.on(event, () => reject(new Error('the page died before the program ended')));
      }
      page
        .exposeFunction('kilnReport', receive)
        .then(() => page.goto(`${server}?${new URLSearchParams(query)}`, { timeout: 0 }))
        .catch(reject);
    });
  } finally {
    await browser.close();
  }
}

async function main() {
  const options = readCommandLine();
  // Headless Firefox has no WebGPU.
  if (options.firefox && !process.env.DISPLAY) {
    // A server that resets sends xvfb-run a signal, which can make it lose the command's status.
    const server = ['--auto-servernum', '--server-args=-screen 0 1280x1024x24 -noreset'];
    const { status, error } = spawnSync('xvfb-run', [...server, ...process.argv], {
      stdio: 'inherit',
    });
    if (error) throw new Error(`Firefox needs a display or xvfb-run: ${error.message}`);
    return status ?? 1;
  }
  return run(options);
}

try {
  process.exitCode = (await main()) & 0xff;
} catch (error) {
  console.error(`kiln: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
}
