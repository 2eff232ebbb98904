// A scene's page. The program draws and takes the canvas's input; this keeps the controls and
// figures in step with it. `body[data-state]` is loading, compiling, drawing, finished or failed.
import { generated, showSources } from './code.js';
import { compact, duration, element, find, toSentence } from './dom.js';
import { backends, loadProgram } from './program.js';

const { scene = '', sources = '' } = document.body.dataset;
const address = new URL(location.href);
/** @type {Record<string, string>} */
const devices = {};
let backend = '';
const noFrames = () => ({ frames: 0, seconds: 0, samples: 0, since: performance.now() });
/** The frames since the figures last changed. */
let recent = noFrames();
/** @type {Awaited<ReturnType<typeof loadProgram>>} */
let call = () => {};

/** @param {string} name such as whole-set */
const toWords = (name) => name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ');

/**
 * @param {string} state
 * @param {string} message to show over the picture
 */
function setState(state, message = '') {
  document.body.dataset.state = state;
  find('#status').textContent = message;
}

/**
 * The address keeps the settings, so it can be shared.
 * @param {string} name
 * @param {string} option
 */
function set(name, option) {
  call('set', name, option);
  address.searchParams.set(name, option);
  history.replaceState(null, '', address);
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

/** @param {string} text */
const notify = (text) => find('#notices').append(element('p', {}, text));

/** @type {Parameters<typeof loadProgram>[0]} */
const listeners = {
  available(name, device) {
    devices[name] = device;
    for (const button of buttonsOf('backend')) if (button.value === name) button.disabled = false;
  },

  missing: (_name, reason) => notify(toSentence(reason)),
  refused: (reason) => notify(`A setting in the address was ignored: ${reason}.`),

  error(reason) {
    check('backend', ''); // So that the same one can be tried again.
    find('#device').textContent = '';
    setState('failed', toSentence(reason));
  },

  opened(name) {
    backend = name;
    check('backend', name);
    find('#device').textContent = devices[name];
    document.body.dataset.backend = name;
    setState('compiling', `Compiling for ${backends[name].title}…`);
  },

  choices(lines) {
    for (const line of lines.trim().split('\n')) {
      const [name, selected, ...options] = line.split(' ');
      if (buttonsOf(name).length === 0) {
        find('#choices').append(radioButtons(name, toWords(name), options, toWords));
      }
      check(name, selected);
    }
  },

  'new-code': () => generated.clear(`Generated ${backends[backend].language}`),
  code: (kernel, text) => generated.add(kernel, () => text),

  frame(seconds, samples, width, height, passes, isFinished, heap, caption) {
    // A wait for a compiler or for the user is no part of the figures.
    const isFirst = document.body.dataset.state !== 'drawing';
    setState(Number(isFinished) ? 'finished' : 'drawing');
    if (isFirst) {
      recent = noFrames();
    } else {
      recent.frames += 1;
      recent.seconds += Number(seconds);
      recent.samples += Number(samples);
    }
    // Figures that change in every frame cannot be read.
    if (performance.now() - recent.since < 300 && !Number(isFinished)) return;
    if (recent.samples > 0 && recent.seconds > 0) {
      find('#frame-time').textContent = duration(recent.seconds / recent.frames);
      find('#rate').textContent = compact(recent.samples / recent.seconds);
    }
    const frameRate = (1000 * recent.frames) / (performance.now() - recent.since);
    find('#frame-rate').textContent = Number(isFinished) ? 'Idle' : frameRate.toFixed(frameRate < 10 ? 1 : 0);
    Object.assign(find('#heap'), { value: heap, textContent: `${(Number(heap) / 1e6).toFixed(1)} MB` });
    find('#extent').textContent = `${width}×${height}`;
    find('#passes').textContent = Number(passes).toFixed(Number(passes) < 10 ? 1 : 0);
    find('#caption').textContent = caption;
    recent = noFrames();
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
  for (const [name, option] of address.searchParams) {
    if (!name.startsWith('kiln_')) call('set', name, option);
  }
}

start();
