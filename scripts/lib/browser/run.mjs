// Runs a program that `kilnc em++` built in a browser, and passes on its output and exit status.
import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parseArgs } from 'node:util';

import { serve } from './server.mjs';
import { visit } from './visit.mjs';

const usage = `usage: node run.mjs [OPTION ...] PROGRAM.js [-- ARGUMENT ...]

KILN_ variables go into Module.kilnSettings. CI and GTEST_ ones reach a program that exports ENV.

  --firefox        use Firefox in place of Chromium
  --webkit         use WebKitGTK
  --no-isolation   serve the page without COOP and COEP, so it has no SharedArrayBuffer
  --no-jspi        remove JSPI from the page
  --save FILE      at exit, fill FILE from the file of its name in a program that exports FS`;

const reportMark = 'kiln-report:';

/**
 * What harness.js writes to the console, as JSON after that mark.
 * @typedef {{out?: string, err?: string, status?: number, saved?: string}} Report
 */

function readCommandLine() {
  const flag = /** @type {const} */ ({ type: 'boolean' });
  const { values, positionals } = parseArgs({
    options: { firefox: flag, webkit: flag, 'no-isolation': flag, 'no-jspi': flag, save: { type: 'string' } },
    allowPositionals: true,
  });
  const [program, ...parameters] = positionals;
  if (program === undefined) throw new Error(usage);
  if (!existsSync(program)) throw new Error(`there is no file ${program}`);
  if (values.firefox && values.webkit) throw new Error('choose one of --firefox and --webkit');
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
    settings: Object.fromEntries(variables(/^KILN_/)),
    reportMark,
    removesJspi: options['no-jspi'] ?? false,
    save: options.save && basename(options.save),
  };
}

/** @param {Options} options */
async function run(options) {
  const url = await serve(dirname(options.program), settingsOfPage(options), {
    isolated: !options['no-isolation'],
  });
  /** @param {Report} report */
  const receive = ({ out, err, status, saved }) => {
    if (out !== undefined) process.stdout.write(`${out}\n`);
    if (err !== undefined) process.stderr.write(`${err}\n`);
    if (saved !== undefined && options.save) writeFileSync(options.save, saved);
    return status;
  };
  const browser = options.firefox ? 'firefox' : options.webkit ? 'webkit' : 'chromium';
  return visit(browser, url, ({ level, text }) => {
    if (text.startsWith(reportMark)) return receive(JSON.parse(text.slice(reportMark.length)));
    return receive(level === 'log' ? { out: text } : { err: text });
  });
}

try {
  process.exitCode = (await run(readCommandLine())) & 0xff;
} catch (error) {
  console.error(`kiln: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
}
