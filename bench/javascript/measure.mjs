// usage: node measure.mjs BUILD_FOLDER
// A blur of an img onto a canvas, on webgpu, with kiln's npm package and with two peers. Then launches.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { Project, root } from '../../scripts/lib/browser/project.mjs';
import { serveFolder } from '../../scripts/lib/browser/server.mjs';
import { visit } from '../../scripts/lib/browser/visit.mjs';

const samples = 7;
const libraries = { with_kiln: 'kiln', with_typegpu: 'TypeGPU', with_jax: 'jax-js' };

const project = new Project(process.argv[2], 'examples/typescript', 'bench/javascript/pages');
project.run('npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', project.archive);
// As the peers' pages, kiln's has the blur alone.
project.write('filters.cpp', readFileSync(project.path('filters.cpp'), 'utf8').replace('(blur, outline)', '(blur)'));
for (const name of ['filters', 'saxpy']) project.buildModule(name);
const plain = readFileSync(join(root, 'bench/webgpu/browser/launch.js'), 'utf8');
project.write('plain_saxpy.js', `const addToLibrary = () => {};\n${plain}\nexport { plain };`);

/**
 * Builds a page by itself, and gives what it logs on each visit by a new browser.
 * @type {(name: string, visits: number) => Promise<{site: string, results: any[]}>}
 */
async function run(name, visits) {
  const elements = '<link rel="icon" href="data:,"><img src="board.svg"><canvas></canvas>';
  project.write(`${name}.html`, `<!doctype html>${elements}<script type="module" src="${name}.ts"></script>`);
  const site = project.vite(name, [`${name}.html`]);
  const { address } = await serveFolder(site, { isolated: true });
  const results = [];
  while (results.length < visits) {
    const listen = (/** @type {{level: string, text: string}} */ { level, text }) => {
      if (level === 'error') throw new Error(text);
      return text.startsWith('{') ? JSON.parse(text) : undefined;
    };
    results.push(await visit('chromium', `${address}${name}.html`, listen, { seconds: 120 }));
  }
  return { site, results };
}

console.log('| Library | Download, after gzip (KB) | First result (ms) | Its worst | Longest task (ms) | Its worst |');
console.log('|---|--:|--:|--:|--:|--:|');
for (const [name, title] of Object.entries(libraries)) {
  const { site, results } = await run(name, samples);
  const files = [`${name}.html`, ...results[0].files];
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(join(site, file))).length, 0);
  const figures = ['milliseconds', 'longestTask'].flatMap((figure) => {
    const sorted = results.map((result) => result[figure]).sort((a, b) => a - b);
    return [sorted[samples >> 1], sorted[samples - 1]].map(Math.round);
  });
  console.log(`| ${title} | ${Math.round(bytes / 1000)} | ${figures.join(' | ')} |`);
  // Where four squares meet, it is half of each colour.
  if (results.some(({ corner }) => Math.abs(corner[0] - 127.5) > 8)) throw new Error(`${title} drew ${results[0].corner}`);
}

const [{ rows, isRight }] = (await run('launches', 1)).results;
console.log('\n| Launches of saxpy in a submission | kiln (µs each) | By hand (µs each) | Ratio |\n|--:|--:|--:|--:|');
for (const { launches, kiln, raw } of rows) {
  console.log(`| ${launches} | ${[kiln, raw, kiln / raw].map((figure) => figure.toFixed(2)).join(' | ')} |`);
}
if (!isRight) throw new Error('the launches gave a wrong sum');
