// usage: node javascript_test.mjs BUILD_FOLDER [FILTER]
// `scripts/test javascript` builds what this needs, and runs it.
import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Project, root } from '../../scripts/lib/browser/project.mjs';
import { serveFolder } from '../../scripts/lib/browser/server.mjs';
import { visit } from '../../scripts/lib/browser/visit.mjs';
import { build, isOurTurn, isWanted } from '../support/selection.mjs';

/** @typedef {import('../../scripts/lib/browser/visit.mjs').BrowserName} BrowserName */
/** @typedef {import('node:test').TestContext} TestContext */

/** @type {<T>(make: () => T) => () => T} */
function once(make) {
  /** @type {ReturnType<typeof make> | undefined} */
  let made;
  return () => (made ??= make());
}

const project = once(() => {
  const made = new Project(build, 'examples/typescript', 'tests/javascript/project');
  for (const name of ['kernels', 'filters']) made.buildModule(name);
  // The example's pages, each with a script that reports what it has drawn.
  for (const page of ['index.html', 'still.html']) {
    made.write(page, `${readFileSync(made.path(page))}<script type="module" src="watch_canvas.ts"></script>`);
  }
  return made;
});
const pages = ['cases.html', 'index.html', 'still.html', 'visits.html'];
const sites = {
  default: once(() => project().vite('default', pages)),
  es2017: once(() => project().vite('es2017', pages, { target: 'es2017' })),
};

/** @type {(name: string, use: (context: TestContext) => unknown) => void} */
function testOnce(name, use) {
  if (!isWanted(`javascript.${name}`) || !isOurTurn()) return;
  test(`javascript.${name}`, { timeout: 900_000 }, async (context) => void (await use(context)));
}

/**
 * Gives the JSON that a page logs. Any error in its console is a failure.
 * @type {(browser: BrowserName, site: string, page: string, isolated?: boolean) => Promise<any>}
 */
async function resultOf(browser, site, page, isolated = false) {
  const { address, server } = await serveFolder(site, { isolated });
  /** @param {{level: string, text: string}} message */
  const listen = ({ level, text }) => {
    assert.notEqual(level, 'error', text);
    return level === 'log' ? JSON.parse(text) : undefined;
  };
  return visit(browser, address + page, listen, { seconds: 300 }).finally(() => server.close());
}

/**
 * Each case of project/run_cases.ts is a test of its own.
 * @type {(place: string, run: () => unknown) => void}
 */
function testCases(place, run) {
  testOnce(`cases/${place}`, async (context) => {
    const results = /** @type {Record<string, {failure?: string, skipped?: string}>} */ (await run());
    assert.ok(Object.keys(results).length > 1, JSON.stringify(results));
    for (const [name, { failure, skipped }] of Object.entries(results)) {
      await context.test(`javascript.${name}/${place}`, { skip: skipped }, () => assert.equal(failure, undefined));
    }
  });
}

testOnce('types_pass_tsc_and_mistakes_do_not', () => project().run('tsc'));

testCases('chromium_webgpu', () => resultOf('chromium', sites.default(), 'cases.html?backend=webgpu'));
testCases('chromium_webgl_worker', () => resultOf('chromium', sites.es2017(), 'cases.html?backend=webgl&worker'));
testCases('webkit_wasm', () => resultOf('webkit', sites.default(), 'cases.html?backend=wasm'));
testCases('node_wasm', () => {
  const options = ['--bundle', '--format=esm', '--target=es2017', '--keep-names', '--minify', '--log-level=error'];
  project().run('esbuild', 'cases_in_node.ts', ...options, '--outfile=bundled.mjs');
  return JSON.parse(project().run('node', 'bundled.mjs', 'wasm'));
});

testOnce('node_finds_webgpu_where_it_is_installed', () => {
  project().write(
    'plain.mjs',
    `import { open } from 'kiln';
     import { saxpy } from './kernels.js';
     const gpu = await open({ backend: 'webgpu' });
     const x = gpu.upload(Float32Array.of(1, 2));
     saxpy(2, 3, x, x);
     console.log(String(await x.download()));`,
  );
  assert.throws(() => project().run('node', 'plain.mjs'), /BackendUnavailable.*npm install webgpu/);
  symlinkSync(join(root, 'node_modules/webgpu'), project().path('node_modules/webgpu'));
  const driver = process.env.KILN_LATER_MESA ? [`VK_ADD_DRIVER_FILES=${process.env.KILN_LATER_MESA}`] : [];
  assert.equal(project().run('env', ...driver, 'node', 'plain.mjs'), '4,8\n');
});

for (const [browser, target] of /** @type {const} */ ([['firefox', 'default'], ['webkit', 'es2017']])) {
  testOnce(`the_example_blurs_an_image/${browser}`, async () => {
    const { width, height, squares, corner } = await resultOf(browser, sites[target](), 'still.html');
    assert.deepEqual([width, height, squares], [300, 200, [[0, 51, 102, 255], [255, 204, 0, 255]]]);
    // Where four squares meet, it is half of each colour.
    [127.5, 127.5, 51].forEach((mean, channel) => assert.ok(Math.abs(corner[channel] - mean) < 8, `${corner}`));
  });
}

for (const browser of /** @type {const} */ (['chromium', 'firefox'])) {
  testOnce(`the_example_filters_a_video/${browser}`, async () => {
    const { width, height, hasOutline } = await resultOf(browser, sites.default(), 'index.html', true);
    assert.deepEqual([width, height, hasOutline], [300, 150, true]);
  });
}

testOnce('a_compiler_is_downloaded_only_when_code_is_neither_ready_nor_kept', async () => {
  assert.deepEqual(await resultOf('chromium', sites.default(), 'visits.html'), [
    ['ready made', []],
    ['compiled', ['for-webgpu']],
    ['kept', []],
    ['damaged', ['for-webgpu']],
  ]);
});

testOnce('a_module_of_another_build_is_refused', () => {
  const text = readFileSync(project().path('kernels.js'), 'utf8');
  project().write('stale.js', text.replace(/defineModule\('\w+'/, "defineModule('another'"));
  const program = "(await import('./stale.js')).refuse(1, 1)";
  assert.throws(() => project().run('node', '--input-type=module', '--eval', program), /MissingKernel.*Build its module again/);
});
