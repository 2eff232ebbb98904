// Everything that the pages show goes in as text. Nothing is ever parsed as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/**
 * @template {HTMLElement} [Found=HTMLElement]
 * @param {string} selector
 * @returns {Found}
 */
export function find(selector) {
  const found = document.querySelector(selector);
  if (!found) throw new Error(`this page has no ${selector}`);
  return /** @type {Found} */ (found);
}

/** @param {string} message one of kiln's errors */
export const toSentence = (message) =>
  message.charAt(0).toUpperCase() + message.slice(1) + (message.endsWith('.') ? '' : '.');

/** @param {number} seconds */
export function duration(seconds) {
  const [value, unit] = seconds < 0.9995 ? [1000 * seconds, 'ms'] : [seconds, 's'];
  return `${value < 100 ? value.toPrecision(3) : Math.round(value)} ${unit}`;
}

export const compact = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
}).format;

for (const link of document.querySelectorAll('nav a')) {
  const page = link.getAttribute('href')?.replace('.html', '');
  if (page && location.pathname.split('/').at(-1)?.startsWith(page)) link.ariaCurrent = 'page';
}
