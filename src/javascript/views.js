// Buffers, and the views that refer to their elements.
import { checkedCodec, codecOf, decode, encode, nameOf } from './elements.js';
import { InvalidArgument, choose, describe, wrong } from './errors.js';
import { allocate, bytes, core, finish, heap, setInt64, slate, withCopy } from './runtime.js';

/** @import { Element } from './elements.js' */
/** @import { Line, Storage } from './line.js' */

/** Safari has no `using` yet. Compilers that rewrite it look for one of these. */
export const disposeSymbol = (/** @type {any} */ (Symbol).dispose ??= Symbol.for('Symbol.dispose'));

/** The size of a kiln_view. */
export const viewBytes = 72;

const longestAxis = 2 ** 31 - 1;

/** @type {FinalizationRegistry<() => void>} For what the program forgets to dispose. */
export const forgotten = /* @__PURE__ */ new FinalizationRegistry((release) => release());

/**
 * What all views of a buffer share. It is freed once none is left, if not before.
 * @typedef {{owner: {line: Line}, line: Line, storage: Storage}} Memory
 */

/**
 * The axes of an extent or a position.
 * @param {string} what
 * @param {any} value
 * @param {number} [rank] if only one will do
 * @returns {number[]}
 */
export function axesOf(what, value, rank) {
  const isList = Array.isArray(value) && (value.length === 2 || value.length === 3);
  const axes = isList ? [...value] : [value];
  const isGood = (/** @type {number} */ axis) => Number.isSafeInteger(axis) && axis >= 0 && (!isList || axis <= longestAxis);
  if (axes.every(isGood) && axes.length === (rank ?? axes.length)) return axes;
  const forms = ['a whole number, [x, y] or [x, y, z]', 'a whole number', '[x, y] in whole numbers', '[x, y, z] in whole numbers'];
  throw wrong(what, forms[rank ?? 0], value);
}

/** @param {number[]} axes */
export const countOf = (axes) => axes.reduce((count, axis) => count * axis, 1);

/** @param {number[]} axes */
const denseStrides = (axes) => axes.map((_, axis) => countOf(axes.slice(0, axis)));

export class View {
  /**
   * @param {Memory} memory
   * @param {Element} element
   * @param {number[]} axes
   * @param {number[]} strides in elements
   * @param {number} offset in bytes
   */
  constructor(memory, element, axes, strides = denseStrides(axes), offset = 0, isReadonly = false) {
    if (strides.some((stride) => stride > longestAxis)) {
      throw new InvalidArgument(`a stride of ${Math.max(...strides)} elements is more than the largest, ${longestAxis}`);
    }
    this.memory = memory;
    this.element = element;
    this.codec = codecOf(element);
    this.axes = axes;
    this.strides = strides;
    this.offset = offset;
    this.isReadonly = isReadonly;
    this.rank = axes.length;
    this.length = countOf(axes);
    this.extent = this.rank === 1 ? axes[0] : Object.freeze([...axes]);
    this.isDense = denseStrides(axes).every((stride, axis) => axes[axis] < 2 || strides[axis] === stride);
  }

  get description() {
    const kind = `${this.isReadonly ? 'read-only ' : ''}${this.isDense || this.rank > 1 ? '' : 'strided '}`;
    return `a ${kind}${this.rank}D view of ${nameOf(this.element)}`;
  }

  /** Its accelerator's, if the buffer is still there. */
  get line() {
    const { line, storage } = this.memory;
    if (!line.storages.has(storage)) {
      line.checkOpen();
      throw new InvalidArgument(`${this.description} was used after its buffer was disposed`);
    }
    return line;
  }

  /**
   * @param {number[]} axes
   * @param {number[]} [strides]
   * @param {number[]} [start] in this one
   * @returns {View}
   */
  part(axes, strides, start = [], element = this.element) {
    const skipped = start.reduce((sum, position, axis) => sum + position * this.strides[axis], 0);
    return new View(this.memory, element, axes, strides, this.offset + skipped * this.codec.size, this.isReadonly);
  }

  /** @param {string} action */
  checkDense(action) {
    if (this.isDense) return;
    throw new InvalidArgument(`cannot ${action} a view whose elements do not lie side by side. Copy it to a buffer first`);
  }

  /** @type {(start: unknown, extent?: unknown) => View} */
  subview(start, extent) {
    const first = axesOf("a subview's start", start, this.rank);
    const rest = this.axes.map((length, axis) => length - first[axis]);
    const axes = extent === undefined ? rest : axesOf("a subview's extent", extent, this.rank);
    if (axes.some((length, axis) => length < 0 || length > rest[axis])) {
      const size = extent === undefined ? '' : ` of ${describe(extent)}`;
      throw new InvalidArgument(`a subview${size} from ${describe(start)} does not fit in an extent of ${describe(this.extent)}`);
    }
    return this.part(axes, this.strides, first);
  }

  /** @type {(axis: unknown, position: unknown) => View} */
  slice(axis, position) {
    if (this.rank === 1) throw new InvalidArgument('a view of one dimension has no slices. Take a subview');
    const dropped = choose("a slice's axis", ['x', 'y', 'z'].slice(0, this.rank), axis);
    const [at] = axesOf("a slice's position", position, 1);
    if (at >= this.axes[dropped]) throw wrong("a slice's position", `less than ${this.axes[dropped]}`, at);
    const others = (/** @type {number[]} */ all) => all.filter((_, index) => index !== dropped);
    return this.part(others(this.axes), others(this.strides), this.axes.map((_, index) => (index === dropped ? at : 0)));
  }

  transposed() {
    return this.part([...this.axes].reverse(), [...this.strides].reverse());
  }

  /** @param {unknown} extent */
  reshape(extent) {
    const axes = axesOf('the new extent', extent);
    this.checkDense('reshape');
    if (countOf(axes) !== this.length) throw wrong('the new extent', `one of ${this.length} elements`, extent);
    return this.part(axes);
  }

  /** @param {Element} element */
  cast(element) {
    const { size } = checkedCodec(element);
    const [rowBytes, alignment] = [this.axes[0] * this.codec.size, Math.min(size & -size, 8)];
    if (size !== this.codec.size) this.checkDense('cast');
    if (rowBytes % size !== 0 || this.offset % Math.min(alignment, typeof element === 'string' ? 8 : 4) !== 0) {
      throw new InvalidArgument(`cannot cast ${rowBytes} bytes, from byte ${this.offset} on, to elements of ${size}`);
    }
    const strides = size === this.codec.size ? this.strides : undefined;
    return this.part([rowBytes / size, ...this.axes.slice(1)], strides, [], element);
  }

  readonly() {
    return new View(this.memory, this.element, this.axes, this.strides, this.offset, true);
  }

  /**
   * Writes it as a kiln_view, and gives that address back.
   * @param {number} at
   */
  writeAt(at, to = heap()) {
    to.setBigUint64(at, this.memory.storage.buffer, true);
    setInt64(to, at + 8, this.offset);
    for (let axis = 0; axis < 3; ++axis) {
      setInt64(to, at + 16 + 8 * axis, this.axes[axis] ?? 1);
      setInt64(to, at + 40 + 8 * axis, this.strides[axis] ?? 1);
    }
    to.setInt32(at + 64, this.rank, true);
    to.setInt32(at + 68, this.codec.size, true);
    return at;
  }

  async download() {
    const { line } = this;
    const size = this.length * this.codec.size;
    return line.wait(async () => {
      const address = allocate(size);
      try {
        await finish(core._kiln_read(line.accelerator, address, this.writeAt(slate)));
        return decode(this.element, bytes().slice(address, address + size).buffer);
      } finally {
        core._free(address);
      }
    });
  }

  /** @param {unknown} values */
  upload(values) {
    writable('the target of an upload', this);
    const data = encode(this.element, values);
    const count = data.length / this.codec.size;
    if (count !== this.length) throw new InvalidArgument(`cannot upload ${count} elements to a view of ${this.length}`);
    this.write(data);
  }

  /** @param {Uint8Array} data which is free to change on return */
  write(data) {
    const { line } = this;
    const kept = line.isIdle ? data : data.slice();
    line.queue(() => withCopy(kept, (from) => finish(core._kiln_write(line.accelerator, this.writeAt(slate), from))));
  }

  get gpuBinding() {
    this.line.checkOpen();
    this.checkDense('share');
    finish(core._kiln_gpu_buffer(this.memory.storage.buffer, slate, slate + 4));
    const [handle, start] = [0, 4].map((at) => heap().getUint32(slate + at, true));
    return { buffer: core.kilnWebGPU.objectOf(handle), offset: start + this.offset, size: this.length * this.codec.size };
  }
}

export class Buffer extends View {
  /**
   * @param {{line: Line}} owner which it keeps alive
   * @param {Storage} storage
   * @param {Element} element
   * @param {number[]} axes
   */
  constructor(owner, storage, element, axes) {
    const { line } = owner;
    super({ owner, line, storage }, element, axes);
    forgotten.register(this.memory, line.free.bind(line, storage), this.memory);
  }

  dispose() {
    forgotten.unregister(this.memory);
    this.memory.line.free(this.memory.storage);
  }

  [disposeSymbol]() {
    this.dispose();
  }
}

/**
 * @param {{line: Line}} owner
 * @param {Element} element
 * @param {number[]} axes
 * @param {boolean} isZeroed
 */
export function makeBuffer(owner, element, axes, isZeroed) {
  const size = countOf(axes) * checkedCodec(element).size;
  if (size > Number.MAX_SAFE_INTEGER) throw wrong("a buffer's size in bytes", 'less than 2^53', size);
  return new Buffer(owner, owner.line.allocate(size, isZeroed), element, axes);
}

/** @type {(what: string, value: unknown) => View} */
export function readable(what, value) {
  if (!(value instanceof View)) throw wrong(what, 'a buffer or a view', value);
  return value;
}

/** @type {(what: string, value: unknown) => View} */
export function writable(what, value) {
  const view = readable(what, value);
  if (view.isReadonly) throw wrong(what, 'writable', view);
  return view;
}

/**
 * The line that they all have.
 * @param {View[]} views
 */
export function commonLine(...views) {
  const { line } = views[0];
  if (views.every((view) => view.line === line)) return line;
  throw new InvalidArgument('these views belong to different accelerators. Download from one, and upload to the other');
}

/** @type {(from: unknown, to: unknown) => void} */
export function copy(from, to) {
  const [source, target] = [readable("a copy's source", from), writable("a copy's target", to)];
  const line = commonLine(source, target);
  if (source.codec.signature !== target.codec.signature) {
    throw wrong("a copy's target", `a view of ${nameOf(source.element)}`, target);
  }
  line.queue(() => finish(core._kiln_copy(line.accelerator, target.writeAt(slate), source.writeAt(slate + viewBytes))));
}
