// The page's address. It keeps the settings and the view, so that a copied link shows the same picture.

/** No setting needs more characters, and the program takes its texts on a small stack. */
const longest = 100;
/** Browsers refuse to change an address more than about three times a second for long. */
const millisecondsBetweenWrites = 350;

/** Changes that are still to be written. An empty value removes its parameter. @type {Map<string, string>} */
const changes = new Map();
let isResting = false;

function write() {
  if (changes.size === 0) return;
  const address = new URL(location.href);
  for (const [name, value] of changes) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  changes.clear();
  address.search = address.search.replaceAll('%2C', ',');
  history.replaceState(null, '', address);
}

function writeAndRest() {
  isResting = changes.size > 0;
  if (isResting) setTimeout(writeAndRest, millisecondsBetweenWrites);
  write();
}

/**
 * @param {string} name
 * @param {string} value or '' to remove the parameter
 */
export function keep(name, value) {
  changes.set(name, value);
  write();
}

/**
 * As `keep`, for what may change in every frame.
 * @param {string} name
 * @param {string} value
 */
export function keepSoon(name, value) {
  changes.set(name, value);
  if (!isResting) writeAndRest();
}

/**
 * A link cannot change kiln's own settings, so this takes each `kiln_NAME` out of the address.
 * `kiln_backend` lives on as `backend`.
 */
export function dropKilnSettings() {
  const parameters = new URLSearchParams(location.search);
  for (const [name, value] of parameters) {
    if (/^kiln_/i.test(name)) changes.set(name, '');
    if (/^kiln_backend$/i.test(name) && !parameters.has('backend')) changes.set('backend', value);
  }
  write();
}

/** The names and values, for the program to check. The view is last, so that it overrides a place. */
export function readSettings() {
  const all = [...new URLSearchParams(location.search)];
  const fitting = all.filter(([name, value]) => value && name.length <= longest && value.length <= longest);
  return fitting.sort(([a], [b]) => Number(a === 'view') - Number(b === 'view'));
}
