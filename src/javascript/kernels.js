// Makes functions of a module's kernels. A call checks its arguments as it lays them out for C++.
import { codecOf, explained, nameOf, writePart } from './elements.js';
import { InvalidArgument, MissingKernel, wrong } from './errors.js';
import { argumentsOffset } from './line.js';
import { Mismatch } from './numbers.js';
import { identity } from './parts.js';
import { bytes, core, findKernel, finish, heap, loadTable, reserveSlate, setInt64, slate, unpack } from './runtime.js';
import { View, axesOf } from './views.js';

/** @import { Element } from './elements.js' */
/** @import { Kernel as Description, ViewType } from './description.js' */
/** @import { Line, Steps } from './line.js' */
/** @import { Codec } from './numbers.js' */

/** @type {Line | undefined} That of the views among the arguments so far. */
let lineOfViews;

/** @type {(type: ViewType) => Codec} */
function codecOfView({ view, stridedView, pointer, rank, isConst }) {
  const element = /** @type {Element} */ (view ?? stridedView ?? pointer);
  const { signature } = codecOf(element);
  const mustBeDense = rank === 1 && !stridedView;
  const kind = `${isConst ? '' : 'writable '}${mustBeDense ? 'contiguous ' : ''}${rank}D`;
  return {
    size: pointer ? 16 : rank === 1 ? (stridedView ? 32 : 24) : 16 + 8 * rank,
    signature: 'view',
    read() {},
    write(to, at, given) {
      const fits = given instanceof View && given.rank === rank && given.codec.signature === signature;
      if (!fits || (given.isReadonly && !isConst) || (mustBeDense && !given.isDense)) {
        throw new Mismatch(`a ${kind} view of ${nameOf(element)}`, given);
      }
      if (given.line !== (lineOfViews ??= given.line)) throw new Mismatch("on the launch's accelerator", given);
      const { axes, memory, offset, strides } = given;
      to.setBigUint64(at, memory.storage.buffer, true);
      setInt64(to, at + 8, offset);
      if (rank > 1) {
        for (let axis = 0; axis < rank; ++axis) {
          to.setInt32(at + 16 + 8 * axis, axes[axis], true);
          to.setInt32(at + 20 + 8 * axis, strides[axis], true);
        }
      } else if (!pointer) {
        setInt64(to, at + 16, axes[0]);
        if (stridedView) to.setInt32(at + 24, strides[0], true);
      }
    },
  };
}

/**
 * Gives their rank.
 * @type {(to: DataView, at: number, what: string, extent: any, rank?: number) => number}
 */
function writeAxes(to, at, what, extent, rank) {
  const axes = axesOf(what, extent, rank);
  for (let axis = 0; axis < 3; ++axis) setInt64(to, at + 8 * axis, axes[axis] ?? 1);
  return axes.length;
}

/** @type {Set<Table>} Those that the run time does not have yet. */
const unloaded = new Set();

class Table {
  /**
   * @param {string} builtBy
   * @param {string} packed
   */
  constructor(builtBy, packed) {
    this.builtBy = builtBy;
    this.packed = packed;
    /** Its kiln_module. */
    this.module = 0;
    /** @type {Promise<void> | undefined} */
    this.loading = undefined;
    if (builtBy === identity) unloaded.add(this);
  }

  load() {
    unloaded.delete(this);
    return (this.loading ??= unpack(this.packed).then((table) => void (this.module = loadTable(table))));
  }
}

/** So that the first launch of a module that is imported already need not be held back. */
export const loadTables = () => Promise.allSettled([...unloaded].map((table) => table.load()));

class Kernel {
  /**
   * @param {Table} table
   * @param {Description} description
   */
  constructor(table, description) {
    this.table = table;
    this.description = description;
    /** @type {{name: string, offset: number, codec: Codec}[] | undefined} */
    this.parameters = undefined;
    /** Its kiln_kernel. */
    this.code = 0;
  }

  /**
   * Writes a kiln_grid.
   * @param {DataView} to
   * @param {any} extent
   */
  writeGrid(to, extent) {
    const { hasLongIndex, rank } = this.description;
    if (rank > 0) {
      to.setInt32(slate + 56, writeAxes(to, slate, 'the extent', extent, rank), true);
      to.setInt32(slate + 64, hasLongIndex ? 1 : 0, true);
      return;
    }
    if (extent?.size === undefined) throw wrong('the first argument', 'groups, as in { count: 4, size: 64 }', extent);
    to.setInt32(slate + 56, writeAxes(to, slate, 'the count of groups', extent.count), true);
    to.setInt32(slate + 60, writeAxes(to, slate + 24, 'the size of a group', extent.size), true);
    setInt64(to, slate + 48, axesOf('sharedBytes', extent.sharedBytes ?? 0, 1)[0]);
  }

  /**
   * Lays a call out in the slate, and gives the line that it is for.
   * @param {Line | undefined} line
   * @param {unknown[]} values the extent, and then the arguments
   */
  layOut(line, values) {
    const { name, parameters, rank, size } = this.description;
    if (this.table.builtBy !== identity) {
      throw new MissingKernel(`'${name}' was built by another version of kiln than this package. Build its module again`);
    }
    try {
      if (values.length !== parameters.length + 1) {
        const names = [rank ? 'extent' : 'groups', ...parameters.map(([parameter]) => parameter)];
        throw new InvalidArgument(`it takes ${names.length} arguments (${names.join(', ')}), and was given ${values.length}`);
      }
      if (!core) throw new InvalidArgument('no accelerator is open. Await open(), and make its buffers first');
      this.parameters ??= parameters.map(([name, offset, type]) => ({ name, offset, codec: codecOf(type, codecOfView) }));
      reserveSlate(argumentsOffset + size);
      bytes().fill(0, slate, slate + argumentsOffset + size);
      const to = heap();
      this.writeGrid(to, values[0]);
      lineOfViews = line;
      for (let index = 0; index < parameters.length; ++index) {
        const { name, offset, codec } = this.parameters[index];
        writePart(codec, to, slate + argumentsOffset + offset, values[index + 1], name);
      }
      if (!lineOfViews) throw new InvalidArgument('no view tells which accelerator it is for. Use accelerator.launch');
      return lineOfViews;
    } catch (thrown) {
      const error = explained(thrown, (path) => path.slice(1));
      throw error instanceof InvalidArgument ? new InvalidArgument(`cannot launch '${name}': ${error.message}`) : error;
    } finally {
      lineOfViews = undefined;
    }
  }

  /** A copy of what `layOut` has left. */
  takeCall() {
    return bytes().slice(slate, slate + argumentsOffset + this.description.size);
  }

  /** @returns {Steps} */
  *load() {
    if (!this.table.module) yield this.table.load();
    this.code ||= findKernel(this.table.module, this.description.name).code;
  }

  /**
   * @param {Line} line
   * @param {Uint8Array} call
   * @param {Promise<void>} [compiled]
   * @returns {Steps}
   */
  *launchLater(line, call, compiled) {
    if (compiled) yield compiled;
    yield* this.load();
    yield* line.launch(this.code, call);
  }

  /**
   * @param {Line | undefined} chosen
   * @param {unknown[]} values
   */
  launch(chosen, values) {
    const line = this.layOut(chosen, values);
    if (!this.code || !line.isIdle) return line.run(this.launchLater(line, this.takeCall()));
    const outcome = core._kiln_launch(line.accelerator, this.code, slate, slate + argumentsOffset);
    if (outcome) line.run(this.launchLater(line, this.takeCall(), finish(outcome)));
  }

  /**
   * @param {Line | undefined} chosen
   * @param {unknown[]} values
   */
  async warmUp(chosen, values) {
    const line = this.layOut(chosen, values);
    const call = this.takeCall();
    if (!this.code) line.run(this.load());
    await line.wait(() => {
      bytes().set(call, slate);
      return finish(core._kiln_warm_up(line.accelerator, this.code, slate, slate + argumentsOffset));
    });
  }
}

/** @type {WeakMap<object, Kernel>} by the function that stands for it */
const kernels = new WeakMap();

/** @param {any} value */
export function kernelOf(value) {
  const kernel = kernels.get(value);
  if (!kernel) throw wrong('what is launched', "one of a module's kernels", value);
  return kernel;
}

/**
 * For generated code.
 * @param {string} builtBy the compiler_identity of its kilnc
 * @param {string} packed its KernelTable
 */
export function defineModule(builtBy, packed) {
  const table = new Table(builtBy, packed);
  return (/** @type {Description} */ description) => {
    const kernel = new Kernel(table, description);
    const launch = (/** @type {unknown[]} */ ...values) => kernel.launch(undefined, values);
    launch.warmUp = (/** @type {unknown[]} */ ...values) => kernel.warmUp(undefined, values);
    kernels.set(launch, kernel);
    return Object.defineProperty(launch, 'name', { value: description.name });
  };
}
