// The benchmark's page: a bar for each workload on each back end, measured one at a time.
import { generated, showSources } from './code.js';
import { compact, duration, element, find } from './dom.js';
import { adviceFor, adviceForMissing, problem } from './problems.js';
import { backends, loadProgram } from './program.js';

/** The program gives a rate of `unit`s. A frame has `inFrame` of them, and `frame` says what it is. */
const pixels = { unit: 'pixels', inFrame: 1280 * 800, scale: 1, frame: '1280 × 800 pixels' };
const fractal = { ...pixels, sources: ['kernels/fractal.hpp'] };
const workloads = [
  { name: 'floats', title: 'Fractal in floats', ...fractal },
  { name: 'float-pairs', title: 'Deep zoom, doubles as float pairs', ...fractal },
  { name: 'exact-doubles', title: 'Deep zoom, exact doubles', ...fractal },
  { name: 'ray-marcher', title: 'Ray marcher', ...pixels, sources: ['kernels/ray_marcher.hpp'] },
  {
    name: 'path-tracer',
    title: 'Path tracer, one pass',
    ...pixels,
    sources: ['kernels/path_tracer.hpp', 'kernels/path_tracing.hpp', 'kernels/camera.hpp', 'kernels/random.hpp'],
  },
  {
    name: 'sort',
    title: 'Project and sort 16,384 particles',
    unit: 'particles',
    inFrame: 1,
    scale: 16384,
    frame: 'one projection and one sort',
    sources: ['kernels/particles.hpp', 'scenes/particles.cpp'],
  },
];

const runButton = /** @type {HTMLButtonElement} */ (find('#run'));
/** @type {Row[]} */
const rows = [];
/** Those still to be measured, with the one under way first. @type {Row[]} */
let queue = [];
/** The bar that was last clicked. Its code stays up while others are measured. @type {Row | undefined} */
let picked;
/** @type {Awaited<ReturnType<typeof loadProgram>>} */
let call = () => {};

/** One workload on one back end. A click measures it if need be, and brings its code into view. */
class Row {
  rate = 0;
  kernel = '';
  code = '';
  bar = element('span', { className: 'fill' });
  time = element('span', { className: 'time' });
  detail = element('span', { className: 'detail' });
  failure = element('div');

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
    this.button.onclick = () => {
      picked = this;
      if (this.rate > 0) this.showCode();
      else enqueue([this]);
    };
  }

  showCode() {
    for (const row of rows) row.button.ariaPressed = String(row === this);
    showSources(this.workload.sources, this.kernel.replace(/<.*/, ''));
    generated.clear(`Generated ${backends[this.backend].language}`);
    generated.add(this.kernel, () => this.code);
    // The bar may be scrolled away, so the code's heading repeats its figures.
    find('#shown-title').textContent = `${this.workload.title}, on ${backends[this.backend].title}`;
    find('#shown-figures').textContent = `${this.time.textContent} · ${this.detail.textContent}`;
    if (this === picked) find('#shown').scrollIntoView();
  }

  /**
   * @param {number} rate zero if there is none
   * @param {string} detail
   */
  setResult(rate, detail) {
    this.rate = rate;
    this.time.replaceChildren(...(rate > 0 ? [element('b', {}, duration(this.workload.inFrame / rate)), ' a frame'] : []));
    this.failure.replaceChildren();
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
    : 'Or pick a bar to run it alone, and to see its code.';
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
 * @param {string | Node} text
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
  missing: (name, reason) => describeBackend(name, problem(adviceForMissing(name, backends[name].title), reason), false),

  error(kind, reason) {
    document.body.dataset.state = 'failed';
    for (const button of [runButton, ...rows.map((row) => row.button)]) button.disabled = true;
    find('#status').replaceChildren(problem(adviceFor(kind), reason));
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
    row.setResult(Number(rate), `${compact(Number(rate) * scale)} ${unit}/s · first run ${first}, with compiling`);
    if (!picked || picked === row) row.showCode();
    measureNext();
  },

  failed(kind, reason) {
    const [row] = queue.splice(0, 1);
    row.setResult(0, 'Failed. Pick it to try again');
    row.failure.append(problem(adviceFor(kind), reason));
    measureNext();
  },
};

async function start() {
  for (const workload of workloads) {
    const own = Object.keys(backends).map((backend) => new Row(workload, backend));
    const title = element('h2', {}, workload.title);
    const key = element('p', { className: 'key' }, `A frame is ${workload.frame}. A longer bar is faster.`);
    find('#results').append(element('article', {}, title, key, ...own.flatMap((row) => [row.button, row.failure])));
    rows.push(...own);
  }
  runButton.onclick = () => {
    picked = undefined;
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
