// A scene's page. The program draws and takes the canvas's input; this keeps the controls and
// messages in step with it. `body[data-state]` is loading, compiling, drawing, finished or failed.
import { keep, keepSoon, readSettings } from './address.js';
import { generated, showSources } from './code.js';
import { element, find } from './dom.js';
import { countFrame } from './figures.js';
import { adviceFor, adviceForMissing, problem } from './problems.js';
import { backends, loadProgram } from './program.js';

const { scene = '', sources = '' } = document.body.dataset;
/** @type {Record<string, string>} */
const devices = {};
let backend = '';
/** A back end that was asked for and could not be used, until another opens. @type {{title: string, reason: string} | undefined} */
let passedOver;
/** @type {Awaited<ReturnType<typeof loadProgram>>} */
let call = () => {};

/** @param {string} name such as whole-set */
const toWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ');

/**
 * @param {string} state
 * @param {string | Node} message to show over the picture
 */
function setState(state, message = '') {
  document.body.dataset.state = state;
  find('#status').replaceChildren(message);
}

/**
 * @param {string} name
 * @param {string} option
 */
function set(name, option) {
  call('set', name, option);
  keep(name, option);
  if (name === 'backend') find('#fallback').replaceChildren();
}

/**
 * @param {string} name
 * @param {string} legend
 * @param {string[]} options
 * @param {(option: string) => string} label
 */
function radioButtons(name, legend, options, label) {
  const buttons = options.map((value) =>
    element(
      'label',
      {},
      element('input', { type: 'radio', name, value, onchange: () => set(name, value) }),
      element('span', {}, label(value)),
    ),
  );
  return element('fieldset', {}, element('legend', {}, legend), element('div', {}, ...buttons));
}

/** @param {string} name */
const buttonsOf = (name) => /** @type {HTMLInputElement[]} */ ([...document.getElementsByName(name)]);

/**
 * @param {string} name
 * @param {string} option
 */
function check(name, option) {
  for (const button of buttonsOf(name)) button.checked = button.value === option;
}

/** @type {Parameters<typeof loadProgram>[0]} */
const listeners = {
  available(name, device) {
    devices[name] = device;
    for (const button of buttonsOf('backend')) if (button.value === name) button.disabled = false;
  },

  missing: (name, reason) => find('#missing').append(problem(adviceForMissing(name, backends[name].title), reason)),
  'passed-over': (name, reason) => (passedOver = { title: backends[name].title, reason }),

  refused(name, value, reason) {
    if (name === 'backend') passedOver = { title: `“${value}”`, reason };
    else find('#notices').append(problem(`This link has a value for “${name}” that the page cannot use, so it was ignored.`, reason));
  },

  error(kind, reason) {
    passedOver = undefined;
    check('backend', ''); // So that the same one can be tried again.
    find('#device').textContent = '';
    setState('failed', problem(adviceFor(kind), reason));
  },

  opened(name) {
    backend = name;
    check('backend', name);
    find('#device').textContent = devices[name];
    document.body.dataset.backend = name;
    setState('compiling', `Compiling for ${backends[name].title}…`);
    if (!passedOver) return;
    const words = `${passedOver.title} does not work here, so this picture is drawn with ${backends[name].title}.`;
    find('#fallback').replaceChildren(problem(words, passedOver.reason));
    passedOver = undefined;
  },

  choices(lines) {
    for (const line of lines.trim().split('\n')) {
      const [name, selected, ...options] = line.split(' ');
      if (buttonsOf(name).length === 0) {
        find('#choices').append(radioButtons(name, toWords(name), options, toWords));
      }
      check(name, selected);
      if (!selected) keepSoon(name, ''); // The view has taken its place.
    }
  },

  view: (text) => (text ? keepSoon('view', text) : keep('view', '')),

  'new-code': () => generated.clear(`Generated ${backends[backend].language}`),
  code: (kernel, text) => generated.add(kernel, () => text),

  frame(seconds, samples, width, height, passes, isFinished, heap, caption) {
    const isFirst = document.body.dataset.state !== 'drawing';
    const isLast = Boolean(Number(isFinished));
    setState(isLast ? 'finished' : 'drawing');
    const numbers = { seconds: Number(seconds), samples: Number(samples), passes: Number(passes), heap: Number(heap) };
    countFrame({ ...numbers, extent: `${width}×${height}`, caption, isFirst, isLast });
  },
};

async function start() {
  const label = (/** @type {string} */ name) => backends[name].title;
  find('#backends').append(radioButtons('backend', 'Back end', Object.keys(backends), label));
  for (const button of buttonsOf('backend')) button.disabled = true;
  find('#enlarge').hidden = !document.fullscreenEnabled;
  find('#enlarge').onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : find('.stage').requestFullscreen();
  showSources(sources.split(' '));
  document.body.dataset.state = 'loading';

  call = await loadProgram(listeners);
  call('show', scene);
  const holdsStill = matchMedia('(prefers-reduced-motion: reduce)').matches;
  if (holdsStill && 'moves' in document.body.dataset) call('set', 'motion', 'paused');
  for (const [name, option] of readSettings()) call('set', name, option);
}

start();
