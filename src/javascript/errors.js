// Each class spells out its name, since a minifier changes its own.

export class KilnError extends Error {
  name = 'KilnError';
}
export class InvalidArgument extends KilnError {
  name = 'InvalidArgument';
}
export class OutOfMemory extends KilnError {
  name = 'OutOfMemory';
}
export class BackendUnavailable extends KilnError {
  name = 'BackendUnavailable';
}
export class UnsupportedFeature extends KilnError {
  name = 'UnsupportedFeature';
}
export class MissingKernel extends KilnError {
  name = 'MissingKernel';
}
export class KernelFault extends KilnError {
  name = 'KernelFault';
}
export class DeviceError extends KilnError {
  name = 'DeviceError';
}
export class DeviceLost extends DeviceError {
  name = 'DeviceLost';
}

/**
 * @param {number} status a kiln_status that is an error
 * @param {string} message
 */
export function errorFor(status, message) {
  const firstError = 3;
  const kinds = [
    KilnError,
    InvalidArgument,
    OutOfMemory,
    BackendUnavailable,
    UnsupportedFeature,
    MissingKernel,
    KernelFault,
    DeviceError,
    DeviceLost,
  ];
  return new kinds[status - firstError](message);
}

/**
 * A value, for a message.
 * @param {any} value
 * @returns {string}
 */
export function describe(value) {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) {
    return value.length <= 4 ? `[${value.map(describe).join(', ')}]` : `an array of ${value.length}`;
  }
  if (typeof value !== 'object' || value === null) return String(value);
  return value.description ?? `an object (${value[Symbol.toStringTag] ?? 'plain'})`;
}

/**
 * @param {string} what is wrong
 * @param {string} expected
 * @param {unknown} value
 */
export const wrong = (what, expected, value) =>
  new InvalidArgument(`${what} must be ${expected}, and is ${describe(value)}`);

/**
 * The position of a value among those that are allowed.
 * @param {string} what
 * @param {readonly unknown[]} choices
 * @param {unknown} value
 */
export function choose(what, choices, value) {
  if (!choices.includes(value)) throw wrong(what, `one of ${choices.map(describe).join(', ')}`, value);
  return choices.indexOf(value);
}
