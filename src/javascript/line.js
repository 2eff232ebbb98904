// An accelerator's commands, in order. Most are done at once. One that must wait, as for its kernel's
// code, holds the later ones back, and the caller goes on.
import { InvalidArgument } from './errors.js';
import { bytes, core, finish, heap, slate } from './runtime.js';

/** @typedef {Generator<Promise<unknown> | undefined, void, any>} Steps each yields what it waits for */

/** @typedef {{buffer: bigint, loan?: number}} Storage a buffer of the run time's */

/** Where a launch's arguments are in the slate, after its kiln_grid. */
export const argumentsOffset = 80;

export class Line {
  /**
   * @param {number} accelerator a kiln_accelerator
   * @param {Uint8Array} device its kiln_device
   */
  constructor(accelerator, device) {
    this.accelerator = accelerator;
    this.device = device;
    this.isOpen = true;
    /** @type {Set<Storage>} */
    this.storages = new Set();
    /** @type {Steps[]} */
    this.backlog = [];
    /** @type {unknown[]} Of commands that were held back. The next wait reports the first. */
    this.errors = [];
    this.waitsInBacklog = 0;
  }

  get isIdle() {
    return this.backlog.length === 0;
  }

  checkOpen() {
    if (!this.isOpen) throw new InvalidArgument('this accelerator has been disposed');
  }

  /** @param {Steps} steps */
  run(steps) {
    if (!this.isIdle) return void this.backlog.push(steps);
    const { done, value } = steps.next();
    if (done) return;
    this.backlog.push(steps);
    this.catchUp(value);
  }

  /** @param {() => unknown} command */
  queue(command) {
    if (this.isIdle) return void command();
    this.backlog.push(/** @type {Steps} */ (/** @type {unknown} */ ({ next: () => (command(), { done: true }) })));
  }

  /** @param {Promise<unknown> | undefined} obstacle of the first in the backlog */
  async catchUp(obstacle) {
    let resume = await this.after(obstacle);
    while (!this.isIdle) {
      /** @type {IteratorResult<Promise<unknown> | undefined>} */
      let step = { done: true, value: undefined };
      try {
        step = resume(this.backlog[0]);
      } catch (error) {
        this.note(error);
      }
      if (step.done) this.backlog.shift();
      resume = step.done ? (steps) => steps.next() : await this.after(step.value);
    }
  }

  /**
   * @param {Promise<unknown> | undefined} obstacle
   * @returns {Promise<(steps: Steps) => IteratorResult<Promise<unknown> | undefined>>}
   */
  async after(obstacle) {
    try {
      const value = await obstacle;
      return (steps) => steps.next(value);
    } catch (error) {
      return (steps) => steps.throw(error);
    }
  }

  /** @param {unknown} error */
  note(error) {
    if (this.errors.length > 0) return;
    this.errors.push(error);
    // A program may run for ever without a wait.
    if (this.waitsInBacklog === 0) console.warn(`kiln: the next wait will report this. ${error}`);
  }

  /**
   * Gives what `start` does in its turn, unless an earlier command has failed.
   * @template T
   * @param {() => T | Promise<T>} start
   * @returns {Promise<T>}
   */
  wait(start) {
    return new Promise((resolve, reject) => {
      this.checkOpen();
      ++this.waitsInBacklog;
      this.queue(() => {
        --this.waitsInBacklog;
        try {
          if (this.errors.length > 0) throw this.errors.pop();
          resolve(start());
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  /**
   * It need not wait its turn, since the pool knows only of the buffers that have had theirs.
   * @param {number} size
   * @param {boolean} isZeroed
   */
  allocate(size, isZeroed) {
    this.checkOpen();
    finish(core._kiln_allocate(this.accelerator, BigInt(size), isZeroed, slate));
    return this.keep({ buffer: heap().getBigUint64(slate, true) });
  }

  /** @param {Storage} storage */
  keep(storage) {
    this.storages.add(storage);
    return storage;
  }

  /** @param {Storage} storage */
  free(storage) {
    if (!this.storages.delete(storage)) return;
    this.queue(() => (storage.loan ? core._kiln_end_loan(storage.loan) : core._kiln_free(storage.buffer)));
  }

  /**
   * @param {number} kernel
   * @param {Uint8Array} call a kiln_grid and the arguments, as they go into the slate
   * @returns {Steps}
   */
  *launch(kernel, call) {
    for (;;) {
      bytes().set(call, slate);
      const outcome = core._kiln_launch(this.accelerator, kernel, slate, slate + argumentsOffset);
      if (!outcome) return;
      yield finish(outcome);
    }
  }

  close() {
    if (!this.isOpen) return;
    for (const storage of this.storages) this.free(storage);
    this.isOpen = false;
    this.queue(() => core._kiln_close(this.accelerator));
  }
}
