// Runs one of the planners of src/planner, which turn a call of an algorithm into launches.
import { errorFor } from './errors.js';
import { argumentsOffset } from './line.js';
import { bytes, core, findKernel, finish, heap, loadTable, readPart, reserveSlate, slate, textAt } from './runtime.js';
import { commonLine, viewBytes } from './views.js';

/** @import { Line, Steps } from './line.js' */
/** @import { View } from './views.js' */

/**
 * A Call, of planner.hpp.
 * @typedef {{algorithm: number, type?: number, option?: number, views: View[], values?: Uint8Array[]}} Call
 */

const gridBytes = 72;

class Planner {
  /** @param {WebAssembly.Module} module */
  constructor(module) {
    /** @type {Map<string, {code: number, size: number}>} */
    this.kernels = new Map();
    /** @type {{line: Line, steps: Steps[], scratch: bigint[], errors: unknown[]}} While it plans. */
    this.plan = /** @type {any} */ (undefined);
    this.exports = core.kilnInstantiate(module, {
      allocate: this.allocate.bind(this),
      free() {}, // All of it goes at the end, even after an error.
      copy: this.copy.bind(this),
      launch: this.launch.bind(this),
      fail: (/** @type {number} */ status, /** @type {number} */ text) =>
        this.plan.errors.push(errorFor(status, textAt(this.bytes, text))),
    });
    this.module = loadTable(this.bytesAt(this.exports.table(), this.exports.tableSize()));
  }

  get bytes() {
    return new Uint8Array(this.exports.memory.buffer);
  }

  /** @type {(address: number, size: number) => Uint8Array} */
  bytesAt(address, size) {
    return this.bytes.slice(address, address + size);
  }

  /** @param {number} size */
  allocate(size) {
    try {
      finish(core._kiln_allocate(this.plan.line.accelerator, BigInt(size), false, slate));
      this.plan.scratch.push(heap().getBigUint64(slate, true));
      return this.plan.scratch.at(-1);
    } catch (error) {
      this.plan.errors.push(error);
      return BigInt(0);
    }
  }

  /** @type {(to: number, from: number) => void} */
  copy(to, from) {
    const { line, steps } = this.plan;
    const [target, source] = [this.bytesAt(to, viewBytes), this.bytesAt(from, viewBytes)];
    // eslint-disable-next-line require-yield -- a copy never waits
    const step = function* () {
      bytes().set(target, slate);
      bytes().set(source, slate + viewBytes);
      finish(core._kiln_copy(line.accelerator, slate, slate + viewBytes));
    };
    steps.push(step());
  }

  /** @type {(text: number, grid: number, parameters: number) => void} */
  launch(text, grid, parameters) {
    const name = textAt(this.bytes, text);
    const kernel = this.kernels.get(name) ?? findKernel(this.module, name);
    this.kernels.set(name, kernel);
    const call = new Uint8Array(argumentsOffset + kernel.size);
    call.set(this.bytesAt(grid, gridBytes));
    call.set(this.bytesAt(parameters, kernel.size), argumentsOffset);
    reserveSlate(call.length);
    this.plan.steps.push(this.plan.line.launch(kernel.code, call));
  }

  /**
   * @param {Line} line
   * @param {Call} call
   */
  write(line, { algorithm, type = 0, option = 0, views, values = [] }) {
    const start = this.exports.call();
    const to = new DataView(this.exports.memory.buffer, start);
    this.bytes.fill(0, start, start + 288).set(line.device, start);
    views.forEach((view, index) => view.writeAt(40 + index * viewBytes, to));
    values.forEach((value, index) => this.bytes.set(value, start + 256 + 8 * index));
    [algorithm, type, option].forEach((number, index) => to.setInt32(272 + 4 * index, number, true));
  }

  /**
   * @param {Line} line
   * @param {Call} call
   * @returns {Steps}
   */
  *run(line, call) {
    const { errors, scratch, steps } = (this.plan = /** @type {Planner['plan']} */ ({ line, steps: [], scratch: [], errors: [] }));
    try {
      this.write(line, call);
      this.exports.plan();
      if (errors.length > 0) throw errors[0];
      for (const step of steps) yield* step;
    } finally {
      for (const buffer of scratch) core._kiln_free(buffer);
    }
  }
}

/** @type {Record<string, Planner>} */
const planners = {};

/**
 * @param {string} name
 * @param {Line} line
 * @param {Call} call
 * @returns {Steps}
 */
function* stepsOf(name, line, call) {
  if (!planners[name]) {
    const module = yield readPart(name).then(WebAssembly.compile);
    planners[name] ??= new Planner(module);
  }
  yield* planners[name].run(line, call);
}

/**
 * @param {'elements' | 'folds' | 'sorts'} name of the planner
 * @param {Call} call whose views have one dimension, and no strides
 */
export function plan(name, call) {
  const line = commonLine(...call.views);
  line.run(stepsOf(name, line, call));
}
