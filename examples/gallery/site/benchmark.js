// The benchmark's page: a bar for each workload on each back end, measured one at a time.
import { generated, showSources } from './code.js';
import { compact, duration, element, find, toSentence } from './dom.js';
import { backends, loadProgram } from './program.js';

/** The program gives a rate of `unit`s. A frame has `inFrame` of them. */
const pixels = { unit: 'pixels', inFrame: 1280 * 800, scale: 1 };
const fractal = { ...pixels, sources: ['kernels/fractal.hpp'] };
const workloads = [
  { name: 'floats', title: 'Fractal in floats', ...fractal },
  { name: 'float-pairs', title: 'Deep zoom, doubles as float pairs', ...fractal },
  { name: 'exact-doubles', title: 'Deep zoom, exact doubles', ...fractal },
  { name: 'ray-marcher', title: 'Ray marcher', ...pixels, sources: ['kernels/ray_marcher.hpp'] },
  { name: 'path-tracer', title: 'Path tracer, one pass', ...pixels, sources: ['kernels/path_tracing.hpp'] },
  {
    name: 'sort',
    title: 'Project and sort 16,384 particles',
    unit: 'particles',
    inFrame: 1,
    scale: 16384,
    sources: ['kernels/particles.hpp', 'scenes/particles.cpp'],
  },
];

const runButton = /** @type {HTMLButtonElement} */ (find('#run'));
/** @type {Row[]} */
const rows = [];
/** Those still to be measured, with the one under way first. @type {Row[]} */
let queue = [];
/** @type {Awaited<ReturnType<typeof loadProgram>>} */
let call = () => {};

/** One workload on one back end. A click measures it, or once it is measured shows its code. */
class Row {
  rate = 0;
  kernel = '';
  code = '';
  bar = element('span', { className: 'fill' });
  time = element('b');
  detail = element('span', { className: 'detail' });

  /**
   * @param {typeof workloads[number]} workload
   * @param {string} backend
   */
  constructor(workload, backend) {
    this.workload = workload;
    this.backend = backend;
    this.button = element(
      'button',
      { type: 'button', id: `${workload.name}-${backend}`, className: `row ${backend}`, disabled: true },
      element('span', {}, backends[backend].title),
      element('span', { className: 'track' }, this.bar),
      this.time,
      this.detail,
    );
    this.button.onclick = () => (this.rate > 0 ? this.showCode() : enqueue([this]));
  }

  showCode() {
    for (const row of rows) row.button.ariaPressed = String(row === this);
    showSources(this.workload.sources);
    generated.clear(`Generated ${backends[this.backend].language}`);
    generated.add(this.kernel, () => this.code);
  }

  /**
   * @param {number} rate zero if there is none
   * @param {string} detail
   */
  setResult(rate, detail) {
    this.rate = rate;
    this.time.textContent = rate > 0 ? duration(this.workload.inFrame / rate) : '';
    this.detail.textContent = detail;
    const rivals = rows.filter((row) => row.workload === this.workload);
    const best = Math.max(...rivals.map((row) => row.rate), Number.MIN_VALUE);
    for (const row of rivals) row.bar.style.width = `${(100 * row.rate) / best}%`;
  }
}

function measureNext() {
  const [row] = queue;
  runButton.textContent = row ? 'Stop' : 'Run all';
  document.body.dataset.state = row ? 'measuring' : 'ready';
  find('#status').textContent = row
    ? `${row.workload.title}, on ${backends[row.backend].title}…`
    : 'Or pick a bar to run it alone, and to see its code. Longer is faster.';
  if (!row) return;
  row.setResult(0, 'Measuring…');
  // After the page has shown that, since a compiler may hold it up.
  setTimeout(() => call('measure', row.backend, row.workload.name), 50);
}

/** @param {Row[]} more */
function enqueue(more) {
  const wasIdle = queue.length === 0;
  queue = [...new Set([...queue, ...more])];
  if (wasIdle) measureNext();
}

/**
 * @param {string} name
 * @param {string} text
 * @param {boolean} isAvailable
 */
function describeBackend(name, text, isAvailable) {
  const title = element('dt', { className: name }, backends[name].title);
  find('#devices').append(title, element('dd', { className: isAvailable ? '' : 'missing' }, text));
  for (const row of rows.filter(({ backend }) => backend === name)) {
    row.button.disabled = !isAvailable;
    row.setResult(0, isAvailable ? 'Not run yet' : 'Not available');
  }
}

/** @type {Parameters<typeof loadProgram>[0]} */
const listeners = {
  available: (name, device) => describeBackend(name, device, true),
  missing: (name, reason) => describeBackend(name, toSentence(reason), false),

  error(reason) {
    document.body.dataset.state = 'failed';
    find('#status').textContent = toSentence(reason);
  },

  ready() {
    runButton.disabled = false;
    measureNext();
  },

  code: (kernel, code) => Object.assign(queue[0], { kernel, code }),

  measured(rate, firstSeconds) {
    const [row] = queue.splice(0, 1);
    const { scale, unit } = row.workload;
    const first = duration(Number(firstSeconds));
    row.setResult(Number(rate), `${compact(Number(rate) * scale)} ${unit}/s · first run ${first}`);
    row.showCode();
    measureNext();
  },

  failed(reason) {
    queue.shift()?.setResult(0, toSentence(reason));
    measureNext();
  },
};

async function start() {
  for (const workload of workloads) {
    const own = Object.keys(backends).map((backend) => new Row(workload, backend));
    const title = element('h2', {}, workload.title);
    find('#results').append(element('article', {}, title, ...own.map((row) => row.button)));
    rows.push(...own);
  }
  runButton.onclick = () => {
    if (queue.length === 0) return enqueue(rows.filter((row) => !row.button.disabled));
    queue.length = 1;
    find('#status').textContent = 'Stopping after this one…';
  };
  showSources(fractal.sources);
  generated.add('none yet', () => '// Measure a bar, and its code appears here.');

  call = await loadProgram(listeners);
  call('find_backends');
}

start();
