// The two panes of code: a kernel's C++, and what kiln generated from it.
import { element, find } from './dom.js';

const keywords = `auto bool break case class const constexpr continue default do double else enum
  explicit final float fn for func if inline int let local loop namespace override private public
  return static static_cast struct switch template uint uniform unsigned using var void while block
  br br_if call end global import module param result`;

/** Near enough for C++, WGSL, GLSL and Wasm's text alike. */
const tokens = new RegExp(
  [
    '(?<comment>(?://|;; ).*)',
    '(?<text>"[^"\\n]*"|^#.*|@\\w+)',
    `(?<keyword>\\b(?:${keywords.split(/\s+/).join('|')})\\b)`,
    '(?<number>(?<![\\w$])\\d[\\w.]*(?:(?<=[ep])[-+]\\d+\\w*)?)',
    '(?<type>\\b(?:[A-Z]\\w*|[fiuv](?:32|64|128)(?:x\\d)?|[iu]?vec\\d\\w?)\\b)',
    '(?<call>\\b[a-z_]\\w*(?=\\())',
  ].join('|'),
  'gm',
);

/** @param {Element} block of plain text */
function highlight(block) {
  const text = block.textContent ?? '';
  const parts = [];
  let done = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(tokens)) {
    const className = Object.keys(groups).find((kind) => groups[kind]);
    parts.push(text.slice(done, index), element('i', { className }, token));
    done = index + token.length;
  }
  block.replaceChildren(...parts, text.slice(done));
}

/** Shows one of several named texts. They can be long, so it colours later parts as they come into view. */
class Pane {
  /** @type {Map<string, {read: () => string | Promise<string>, landmark: string}>} */
  #texts = new Map();
  #title;
  #select;
  #pre;
  #observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      this.#observer.unobserve(target);
      highlight(target);
    }
  });

  /** @param {string} selector */
  constructor(selector) {
    this.#title = find(`${selector} h2`);
    this.#select = /** @type {HTMLSelectElement} */ (find(`${selector} select`));
    this.#pre = find(`${selector} pre`);
    this.#select.addEventListener('change', () => this.#show());
    this.clear();
  }

  /** @param {string} [title] */
  clear(title) {
    if (title) this.#title.textContent = title;
    this.#texts.clear();
    this.#select.replaceChildren();
    this.#select.hidden = true;
    this.#observer.disconnect();
    this.#pre.replaceChildren();
  }

  /**
   * @param {string} name
   * @param {() => string | Promise<string>} read
   * @param {string} landmark a part of the text to scroll to
   */
  add(name, read, landmark = '') {
    this.#texts.set(name, { read, landmark });
    this.#select.append(element('option', {}, name));
    this.#select.hidden = false;
    if (this.#texts.size === 1) this.#show();
  }

  async #show() {
    const entry = this.#texts.get(this.#select.value);
    if (!entry) return;
    const text = await entry.read();
    if (entry !== this.#texts.get(this.#select.value)) return;
    const blocks = (text.match(/(?:.*\n|.+$){1,100}/g) ?? []).map((part) => element('code', {}, part));
    this.#observer.disconnect();
    this.#pre.replaceChildren(...blocks);
    // To the start of the landmark's paragraph, which has its comment.
    const start = Math.max(text.lastIndexOf('\n\n', text.indexOf(entry.landmark)), 0);
    const linesAbove = start > 0 ? text.slice(0, start).split('\n').length + 1 : 0;
    this.#pre.scrollTo(0, linesAbove * parseFloat(getComputedStyle(this.#pre).lineHeight));
    blocks.slice(0, 1).forEach(highlight);
    for (const block of blocks.slice(1)) this.#observer.observe(block);
  }
}

export const generated = new Pane('#generated');
const source = new Pane('#source');

/** @param {string} file */
async function fetchSource(file) {
  const failure = (/** @type {unknown} */ detail) =>
    `// This file did not load.\n// Check your connection and reload the page.\n\n// ${file}: ${detail}`;
  try {
    const response = await fetch(`source/${file}.txt`);
    return response.ok ? await response.text() : failure(`status ${response.status}`);
  } catch (error) {
    return failure(error);
  }
}

/**
 * @param {string[]} files under examples/gallery, the one to show first
 * @param {string} [kernel] the name of a function to scroll to
 */
export function showSources(files, kernel) {
  source.clear();
  for (const file of [...files, 'kernels/tile.hpp', 'kernels/vector.hpp']) {
    source.add(file, () => fetchSource(file), kernel && `void ${kernel}(`);
  }
}
