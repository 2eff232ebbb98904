// The algorithms. Each checks its arguments, and brings them into the form that a planner takes.
import { codecOf, encode, explained, nameOf } from './elements.js';
import { InvalidArgument, choose, describe, wrong } from './errors.js';
import { numbers } from './numbers.js';
import { plan } from './planner.js';
import { commonLine, copy, makeBuffer, readable, writable } from './views.js';

/** @import { Element } from './elements.js' */
/** @import { Buffer, View } from './views.js' */

// As src/planner/browser numbers them.
const [reduceFold, inclusiveFold, exclusiveFold] = [0, 1, 2];
const [fills, gathers, scatters, keeps, counts, bins, marksSet, marksChanges] = [0, 1, 2, 3, 4, 5, 6, 7];
const operations = ['sum', 'min', 'max'];
const orders = ['ascending', 'descending'];

/** The buffers that one call makes for itself. */
class Workspace {
  /** @param {View[]} views */
  constructor(views) {
    commonLine(...views);
    this.owner = views[0].memory.owner;
    /** @type {Buffer[]} */
    this.buffers = [];
    /** @type {[from: View, to: View][]} */
    this.copiesBack = [];
  }

  /** @type {(element: Element, length: number) => View} */
  scratch(element, length) {
    return this.buffers[this.buffers.push(makeBuffer(this.owner, element, [length], false)) - 1];
  }

  /** @param {View} view */
  copyOf(view) {
    const dense = this.scratch(view.element, view.length);
    copy(view, dense);
    return dense;
  }

  /**
   * Its elements, row by row and side by side.
   * @param {View} view
   * @param {View} [output] which must not overwrite them
   */
  input(view, output) {
    return view.isDense && view.memory !== output?.memory ? view.reshape(view.length) : this.copyOf(view);
  }

  /** @param {View} view */
  output(view) {
    const dense = this.input(view);
    if (!view.isDense) this.copiesBack.push([dense, view]);
    return dense;
  }
}

/**
 * @template T
 * @param {string} name
 * @param {() => T} call
 */
function named(name, call) {
  try {
    return call();
  } catch (error) {
    const isUnnamed = error instanceof InvalidArgument && !error.message.startsWith('cannot ');
    throw isUnnamed ? new InvalidArgument(`cannot run ${name}: ${error.message}`) : error;
  }
}

/**
 * @template T
 * @param {View[]} views
 * @param {(workspace: Workspace) => T} steps
 */
function withWorkspace(views, steps) {
  const workspace = new Workspace(views);
  try {
    const result = steps(workspace);
    for (const [from, to] of workspace.copiesBack) copy(from, to);
    return result;
  } finally {
    for (const buffer of workspace.buffers) buffer.dispose();
  }
}

/**
 * The planners' number for its elements.
 * @param {string} what
 * @param {View} view
 */
function typeOf(what, view) {
  if (!view.codec.range) throw wrong(what, 'a view of numbers', view);
  return Object.keys(numbers).indexOf(nameOf(view.element));
}

/** @type {(what: string, view: View, allowed: Element[]) => View} */
function oneOf(what, view, allowed) {
  if (allowed.some((element) => codecOf(element).signature === view.codec.signature)) return view;
  throw wrong(what, `a view of ${allowed.map(nameOf).join(' or ')}`, view);
}

/** @type {(name: string, view: View, otherName: string, other: View) => void} */
function checkAlike(name, view, otherName, other) {
  if (view.rank === 1 || other.rank === 1 ? view.length === other.length : `${view.axes}` === `${other.axes}`) return;
  const sizes = `${describe(view.extent)} for the ${name}, and ${describe(other.extent)} for the ${otherName}`;
  throw new InvalidArgument(`the sizes differ: ${sizes}`);
}

/** @type {(what: string, element: Element, value: unknown) => Uint8Array} */
function bytesOf(what, element, value) {
  const { size, write } = codecOf(element);
  const bytes = new Uint8Array(size);
  try {
    write(new DataView(bytes.buffer), 0, value);
  } catch (error) {
    throw explained(error, (path) => what + path);
  }
  return bytes;
}

/**
 * What a narrow number is folded in.
 * @param {View} view
 */
const wideOf = ({ codec, element }) => (codec.size >= 4 ? element : codec.array ? 'i32' : 'f32');

/** @type {(view: View, operation: number) => number | bigint} */
const identityOf = ({ codec }, operation) => [0, codec.range?.[1], codec.range?.[0]][operation] ?? 0;

/** @type {(input: unknown, operation?: unknown) => Promise<number | bigint>} */
export const reduce = async (input, operation = 'sum') =>
  named('reduce', () => {
    const from = readable('the input', input);
    const [type, option] = [typeOf('the input', from), choose('the operation', operations, operation)];
    const wide = wideOf(from);
    const isWidened = operation === 'sum' && (wide === 'i32' || wide === 'u32');
    const values = [encode(wide, [identityOf(from, option)])];
    return withWorkspace([from], (workspace) => {
      const result = workspace.scratch(isWidened ? 'i64' : wide, 1);
      plan('folds', { algorithm: reduceFold, type, option, views: [workspace.input(from), result], values });
      return result.download().then(([fold]) => (isWidened ? Number(fold) : fold));
    });
  });

/** @type {(algorithm: number, input: unknown, output: unknown, operation: unknown, initial?: unknown) => void} */
function scan(algorithm, input, output, operation, initial) {
  const from = readable('the input', input);
  const [type, option] = [typeOf('the input', from), choose('the operation', operations, operation)];
  const to = oneOf('the output', writable('the output', output), [from.element]);
  checkAlike('input', from, 'output', to);
  const first = initial ?? identityOf(from, option);
  bytesOf('the initial value', from.element, first);
  const values = [encode(wideOf(from), [first])];
  withWorkspace([from, to], (workspace) =>
    plan('folds', { algorithm, type, option, views: [workspace.input(from), workspace.output(to)], values }),
  );
}

/** @type {(input: unknown, output: unknown, operation?: unknown) => void} */
export const inclusiveScan = (input, output, operation = 'sum') =>
  named('inclusiveScan', () => scan(inclusiveFold, input, output, operation));

/** @type {(input: unknown, output: unknown, operation?: unknown, initial?: unknown) => void} */
export const exclusiveScan = (input, output, operation = 'sum', initial = undefined) =>
  named('exclusiveScan', () => scan(exclusiveFold, input, output, operation, initial));

/** @type {(keys: unknown, order?: unknown) => void} */
export const sort = (keys, order = 'ascending') =>
  named('sort', () => {
    const sorted = writable('the keys', keys);
    const [type, option] = [typeOf('the keys', sorted), choose('the order', orders, order)];
    withWorkspace([sorted], (workspace) => plan('sorts', { algorithm: 0, type, option, views: [workspace.output(sorted)] }));
  });

/** @type {(keys: unknown, values: unknown, order?: unknown) => void} */
export const sortByKey = (keys, values, order = 'ascending') =>
  named('sortByKey', () => {
    const [sorted, carried] = [writable('the keys', keys), writable('the values', values)];
    const [type, option] = [typeOf('the keys', sorted), choose('the order', orders, order)];
    checkAlike('keys', sorted, 'values', carried);
    withWorkspace([sorted, carried], (workspace) => {
      const areWords = carried.codec.size === 4 && carried.offset % 4 === 0;
      const words = areWords ? workspace.output(carried) : workspace.scratch('u32', carried.length);
      if (!areWords) sequence(words);
      plan('sorts', { algorithm: 1, type, option, views: [workspace.output(sorted), words] });
      if (!areWords) gather(carried, words, carried);
    });
  });

/** @type {(output: unknown, value: unknown) => void} */
export const fill = (output, value) =>
  named('fill', () => {
    const to = writable('the output', output);
    const bytes = bytesOf('the value', to.element, value);
    withWorkspace([to], (workspace) => {
      const element = workspace.scratch(to.element, 1);
      element.write(bytes);
      plan('elements', { algorithm: fills, views: [element, workspace.output(to)] });
    });
  });

/** @type {(output: unknown, first?: unknown, step?: unknown) => void} */
export const sequence = (output, first = 0, step = 1) =>
  named('sequence', () => {
    const to = writable('the output', output);
    const type = typeOf('the output', to);
    // Integers wrap around, so one with no sign can count down.
    const stepType = /** @type {number} */ (step) < 0 ? nameOf(to.element).replace('u', 'i') : to.element;
    const values = [bytesOf('the first value', to.element, first), bytesOf('the step', stepType, step)];
    withWorkspace([to], (workspace) => plan('elements', { algorithm: counts, type, views: [workspace.output(to)], values }));
  });

/** @type {(algorithm: number, input: unknown, indices: unknown, output: unknown) => void} */
function move(algorithm, input, indices, output) {
  const from = readable('the input', input);
  const places = oneOf('the indices', readable('the indices', indices), ['i32', 'u32']);
  const to = oneOf('the output', writable('the output', output), [from.element]);
  if (algorithm === gathers) checkAlike('indices', places, 'output', to);
  else checkAlike('input', from, 'indices', places);
  withWorkspace([from, places, to], (workspace) =>
    plan('elements', { algorithm, views: [workspace.input(from, to), workspace.output(to), workspace.input(places, to)] }),
  );
}

/** @type {(input: unknown, indices: unknown, output: unknown) => void} */
export const gather = (input, indices, output) => named('gather', () => move(gathers, input, indices, output));

/** @type {(input: unknown, indices: unknown, output: unknown) => void} */
export const scatter = (input, indices, output) => named('scatter', () => move(scatters, input, indices, output));

/** @type {(input: unknown, output: unknown) => void} */
export const histogram = (input, output) =>
  named('histogram', () => {
    const from = oneOf('the input', readable('the input', input), ['i8', 'u8', 'i16', 'u16', 'i32', 'u32']);
    const to = oneOf('the bins', writable('the bins', output), ['i32', 'u32']);
    withWorkspace([from, to], (workspace) =>
      plan('elements', { algorithm: bins, type: typeOf('', from), views: [workspace.input(from), workspace.output(to)] }),
    );
  });

/**
 * Keeps the elements that an algorithm marks, by looking at `tested`, and gives their count.
 * @type {(from: View, output: unknown, algorithm: number, tested: View) => Promise<number>}
 */
function keep(from, output, algorithm, tested) {
  const to = oneOf('the output', writable('the output', output), [from.element]);
  if (to.length < from.length) {
    throw new InvalidArgument(`the output has ${to.length} elements, and needs room for all ${from.length} of the input`);
  }
  return withWorkspace([from, to, tested], (workspace) => {
    const totals = workspace.scratch('u32', from.length);
    plan('elements', { algorithm, type: typeOf('the input', tested), views: [workspace.input(tested), totals] });
    inclusiveScan(totals, totals);
    plan('elements', { algorithm: keeps, views: [workspace.input(from, to), workspace.output(to), totals] });
    return totals.subview(Math.max(from.length - 1, 0)).download().then(([count]) => count ?? 0);
  });
}

/** @type {(input: unknown, flags: unknown, output: unknown) => Promise<number>} */
export const copyIf = async (input, flags, output) =>
  named('copyIf', () => {
    const from = readable('the input', input);
    const given = oneOf('the flags', readable('the flags', flags), ['bool', 'i8', 'u8', 'i16', 'u16', 'i32', 'u32']);
    checkAlike('input', from, 'flags', given);
    return keep(from, output, marksSet, given.element === 'bool' ? given.cast('u8') : given);
  });

/** @type {(input: unknown, output: unknown) => Promise<number>} */
export const unique = async (input, output) =>
  named('unique', () => {
    const from = readable('the input', input);
    return keep(from, output, marksChanges, from);
  });
