// The number types, and how each is checked, written and read.
import { setInt64 } from './runtime.js';

/**
 * How the values of one type cross to and from memory.
 * @typedef {object} Codec
 * @property {number} size
 * @property {string} signature the same for types that are alike, even in two modules
 * @property {(to: DataView, at: number, value: any) => void} write throws a Mismatch
 * @property {(from: DataView, at: number) => any} read
 * @property {any} [array] the class of typed array that has its bytes
 * @property {[least: number | bigint, most: number | bigint]} [range] of a number
 */

/** It becomes an InvalidArgument, once the way to the value is known. */
export class Mismatch {
  /**
   * @param {string} expected
   * @param {unknown} value
   */
  constructor(expected, value) {
    this.path = '';
    this.expected = expected;
    this.value = value;
  }
}

/**
 * @param {string} signature
 * @param {any} array
 * @param {number} least
 * @param {Codec['write']} store
 * @param {Codec['read']} read
 * @returns {Codec}
 */
function integer(signature, array, least, store, read) {
  const size = array.BYTES_PER_ELEMENT;
  const most = least + 2 ** (8 * size) - 1;
  /** @type {Codec['write']} */
  const write = (to, at, value) => {
    if (!Number.isInteger(value) || value < least || value > most) {
      throw new Mismatch(`an integer from ${least} to ${most}`, value);
    }
    store(to, at, value);
  };
  return { size, signature, array, read, write, range: [least, most] };
}

/**
 * @param {boolean} isSigned
 * @returns {Codec}
 */
function longInteger(isSigned) {
  const least = BigInt(isSigned ? -(2 ** 63) : 0);
  const most = least + BigInt(2 ** 64) - BigInt(1);
  return {
    size: 8,
    signature: isSigned ? 'i64' : 'u64',
    array: isSigned ? BigInt64Array : BigUint64Array,
    range: [least, most],
    read: (from, at) => (isSigned ? from.getBigInt64(at, true) : from.getBigUint64(at, true)),
    write(to, at, value) {
      if (Number.isSafeInteger(value) && (isSigned || value >= 0)) return setInt64(to, at, value);
      if (typeof value === 'bigint' && value >= least && value <= most) return to.setBigInt64(at, value, true);
      throw new Mismatch(`a bigint or a safe integer, from ${least} to ${most}`, value);
    },
  };
}

/**
 * @param {string} signature
 * @param {number} size
 * @param {Codec['write']} store
 * @param {Codec['read']} read
 * @param {any} [array]
 * @returns {Codec}
 */
function real(signature, size, store, read, array) {
  /** @type {Codec['write']} */
  const write = (to, at, value) => {
    if (typeof value !== 'number') throw new Mismatch('a number', value);
    store(to, at, value);
  };
  return { size, signature, array, read, write, range: [-Infinity, Infinity] };
}

/**
 * A float of 16 bits. It rounds to nearest, and ties to even.
 * @param {string} signature
 * @param {number} digits of its fraction
 */
function narrowReal(signature, digits) {
  const one = 2 ** digits;
  const infinity = 0x8000 - one;
  const leastExponent = 2 - 2 ** (14 - digits);
  /** @param {number} magnitude */
  const bitsOf = (magnitude) => {
    if (!Number.isFinite(magnitude)) return magnitude === Infinity ? infinity : infinity + one / 2;
    const exponent = Math.max(Math.floor(Math.log2(magnitude)), leastExponent);
    const steps = (magnitude / 2 ** exponent) * one;
    const rounded = steps % 2 === 0.5 ? steps - 0.5 : Math.round(steps);
    return Math.min((exponent - leastExponent) * one + rounded, infinity);
  };
  /** @param {number} bits */
  const magnitudeOf = (bits) => {
    if (bits >= infinity) return bits === infinity ? Infinity : NaN;
    const doublings = Math.max((bits >> digits) - 1, 0);
    return (bits - doublings * one) * 2 ** (doublings + leastExponent - digits);
  };
  return real(
    signature,
    2,
    (to, at, value) => to.setUint16(at, bitsOf(Math.abs(value)) | (value < 0 || Object.is(value, -0) ? 0x8000 : 0), true),
    (from, at) => (from.getInt16(at, true) < 0 ? -1 : 1) * magnitudeOf(from.getUint16(at, true) & 0x7fff),
  );
}

/** @type {Codec['write']} */
const store8 = (to, at, value) => to.setInt8(at, value);
/** @type {Codec['write']} */
const store16 = (to, at, value) => to.setInt16(at, value, true);
/** @type {Codec['write']} */
const store32 = (to, at, value) => to.setInt32(at, value, true);

/** @type {Record<string, Codec>} In the order of `Number`, in src/planner/browser/planner.hpp. */
export const numbers = {
  i8: integer('i8', Int8Array, -(2 ** 7), store8, (from, at) => from.getInt8(at)),
  u8: integer('u8', Uint8Array, 0, store8, (from, at) => from.getUint8(at)),
  i16: integer('i16', Int16Array, -(2 ** 15), store16, (from, at) => from.getInt16(at, true)),
  u16: integer('u16', Uint16Array, 0, store16, (from, at) => from.getUint16(at, true)),
  i32: integer('i32', Int32Array, -(2 ** 31), store32, (from, at) => from.getInt32(at, true)),
  u32: integer('u32', Uint32Array, 0, store32, (from, at) => from.getUint32(at, true)),
  i64: longInteger(true),
  u64: longInteger(false),
  f16: narrowReal('f16', 10),
  bf16: narrowReal('bf16', 7),
  f32: real('f32', 4, (to, at, value) => to.setFloat32(at, value, true), (from, at) => from.getFloat32(at, true), Float32Array),
  f64: real('f64', 8, (to, at, value) => to.setFloat64(at, value, true), (from, at) => from.getFloat64(at, true), Float64Array),
  bool: {
    size: 1,
    signature: 'bool',
    read: (from, at) => from.getUint8(at) !== 0,
    write(to, at, value) {
      if (typeof value !== 'boolean') throw new Mismatch('true or false', value);
      to.setUint8(at, value ? 1 : 0);
    },
  },
};
