// What a buffer holds: numbers, or a type of a module's.
import { InvalidArgument, wrong } from './errors.js';
import { Mismatch, numbers } from './numbers.js';

/** @import { Field, SizedType, Type, ViewType } from './description.js' */
/** @import { Codec } from './numbers.js' */

/** @typedef {string | NamedType} Element */

export class NamedType {
  /**
   * @param {string} name
   * @param {Type} definition
   */
  constructor(name, definition) {
    this.name = name;
    this.definition = definition;
    this.size = /** @type {SizedType} */ (definition).size;
    /** @type {Codec | undefined} */
    this.codec = undefined;
  }

  get description() {
    return `the type ${this.name}`;
  }
}

/** @type {(name: string, definition: Type) => NamedType} For generated code. */
export const defineType = (name, definition) => new NamedType(name, definition);

/** @param {Element} element */
export const nameOf = (element) => (typeof element === 'string' ? element : element.name);

/**
 * Writes one part of a value, and adds its place to the path of a Mismatch.
 * @param {Codec} codec
 * @param {DataView} to
 * @param {number} at
 * @param {unknown} value
 * @param {string | number} place
 */
export function writePart(codec, to, at, value, place) {
  try {
    codec.write(to, at, value);
  } catch (error) {
    if (error instanceof Mismatch) error.path = (typeof place === 'number' ? `[${place}]` : `.${place}`) + error.path;
    throw error;
  }
}

/**
 * @param {unknown} error
 * @param {(path: string) => string} subject of the message
 */
export const explained = (error, subject) =>
  error instanceof Mismatch ? wrong(subject(error.path), error.expected, error.value) : error;

/** @typedef {(type: ViewType) => Codec} ViewCodecs */

/** @type {(size: number, fields: Field[], ofView?: ViewCodecs) => Codec} */
function record(size, fields, ofView) {
  const parts = fields.map(([name, offset, type]) => ({ name, offset, codec: codecOf(type, ofView) }));
  return {
    size,
    signature: `{${parts.map(({ name, offset, codec }) => `${name}@${offset}:${codec.signature}`)}}${size}`,
    read: (from, at) => Object.fromEntries(parts.map(({ name, offset, codec }) => [name, codec.read(from, at + offset)])),
    write(to, at, value) {
      if (typeof value !== 'object' || value === null || Array.isArray(value)) {
        throw new Mismatch(`an object with ${parts.map(({ name }) => name).join(', ')}`, value);
      }
      for (const { name, offset, codec } of parts) writePart(codec, to, at + offset, value[name], name);
    },
  };
}

/** @type {(size: number, item: Codec, count: number) => Codec} */
const array = (size, item, count) => ({
  size,
  signature: `${item.signature}[${count}]${size}`,
  read: (from, at) => Array.from({ length: count }, (_, index) => item.read(from, at + index * item.size)),
  write(to, at, value) {
    if (typeof value !== 'object' || value?.length !== count) throw new Mismatch(`an array of ${count}`, value);
    for (let index = 0; index < count; ++index) writePart(item, to, at + index * item.size, value[index], index);
  },
});

/** @type {(size: number) => Codec} */
const rawBytes = (size) => ({
  size,
  signature: `${size}`,
  read: (from, at) => new Uint8Array(from.buffer, from.byteOffset + at, size).slice(),
  write(to, at, value) {
    if (!(value instanceof Uint8Array) || value.length !== size) throw new Mismatch(`a Uint8Array of ${size}`, value);
    new Uint8Array(to.buffer, to.byteOffset + at).set(value);
  },
});

/**
 * @param {Type} type
 * @param {ViewCodecs} [ofView] which only a kernel's arguments have
 * @returns {Codec}
 */
export function codecOf(type, ofView) {
  if (typeof type === 'string') return numbers[type];
  if (type instanceof NamedType) {
    const codec = type.codec ?? codecOf(type.definition, ofView);
    if (!ofView) type.codec = codec;
    return codec;
  }
  if ('rank' in type) {
    if (ofView) return ofView(type);
    throw new InvalidArgument('a buffer cannot hold a type with views in it: store indices instead');
  }
  if (type.fields) return record(type.size, type.fields, ofView);
  return type.array ? array(type.size, codecOf(type.array, ofView), type.count ?? 0) : rawBytes(type.size);
}

/** @param {unknown} element from the user */
export function checkedCodec(element) {
  if (element instanceof NamedType || Object.keys(numbers).includes(/** @type {string} */ (element))) {
    return codecOf(/** @type {Element} */ (element));
  }
  throw wrong('the type of the elements', `a module's type, or one of ${Object.keys(numbers).join(', ')}`, element);
}

/**
 * The element of a typed array, or else undefined.
 * @param {any} values
 */
export function elementOfArray(values) {
  const kind = ArrayBuffer.isView(values) && /** @type {any} */ (values)[Symbol.toStringTag];
  if (kind === 'Uint8ClampedArray') return 'u8';
  if (kind === 'Float16Array') return 'f16';
  return Object.keys(numbers).find((name) => numbers[name].array?.name === kind);
}

/**
 * The bytes of some elements. They are the typed array's own, if it has the right kind.
 * @param {Element} element
 * @param {any} values
 */
export function encode(element, values) {
  const codec = codecOf(element);
  const given = elementOfArray(values);
  if (given === element) return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const isNarrowed = given === 'f32' && (element === 'f16' || element === 'bf16');
  if (!Array.isArray(values) && !isNarrowed) {
    const typed = codec.array ? ` or a ${codec.array.name}` : '';
    throw wrong(`the data for elements of ${nameOf(element)}`, `an array${typed}`, values);
  }
  const to = new DataView(new ArrayBuffer(values.length * codec.size));
  try {
    for (let index = 0; index < values.length; ++index) writePart(codec, to, index * codec.size, values[index], index);
  } catch (error) {
    throw explained(error, (path) => `data${path}`);
  }
  return new Uint8Array(to.buffer);
}

/**
 * @param {Element} element
 * @param {ArrayBuffer} bytes which it may keep
 */
export function decode(element, bytes) {
  const { array: typed, range, read, size } = codecOf(element);
  if (typed) return new typed(bytes);
  const from = new DataView(bytes);
  const values = Array.from({ length: bytes.byteLength / size }, (_, index) => read(from, index * size));
  return range ? Float32Array.from(values) : values;
}
