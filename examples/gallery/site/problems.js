// What a visitor reads when something goes wrong: what happened and what to do, and then kiln's own message.
import { element, toSentence } from './dom.js';

/** By the kinds of ../browser/page.cpp, and `unloaded` and `stopped` for the program itself. @type {Record<string, string>} */
const advice = {
  unloaded: 'The gallery did not load. Check your connection and reload the page, or try a newer browser.',
  stopped: 'The gallery has stopped. Reload the page to start it again.',
  lost: 'The browser took the device away, as it may when the device is busy. Pick a back end to start again.',
  memory: 'There is not enough memory for this. Close some other tabs, or pick another back end.',
  unavailable: 'This browser could not start a back end. Reload the page, or try a newer browser.',
  unsupported: 'This is more than the device can do. Pick another back end.',
  failed: 'This did not work on your device. Pick another back end, or reload the page.',
};

/** @param {string} kind */
export const adviceFor = (kind) => advice[kind];

/**
 * @param {string} name of a back end that the browser lacks
 * @param {string} title
 */
export function adviceForMissing(name, title) {
  if (name === 'webgpu' && !isSecureContext) return `${title} needs a secure page. Open this one with https:// to use it.`;
  const remedy = name === 'wasm' ? 'try a newer browser' : 'turn on graphics acceleration or try a newer browser';
  return `${title} is not available in this browser. To use it, ${remedy}.`;
}

/**
 * @param {string} words for the visitor
 * @param {string} detail which stays folded until they ask for it
 */
export const problem = (words, detail) =>
  element(
    'div',
    { className: 'problem' },
    element('p', {}, words),
    element('details', {}, element('summary', {}, 'Technical details'), toSentence(detail)),
  );
