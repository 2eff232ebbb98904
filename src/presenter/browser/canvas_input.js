// Keeps a canvas's events until the next frame.

/**
 * A PageEvent, of canvas.cpp.
 * @typedef {object} KilnInputEvent
 * @property {'press' | 'move' | 'release' | 'wheel' | 'key'} kind
 * @property {number} [pointer]
 * @property {number} [x]
 * @property {number} [y]
 * @property {number} [notches]
 * @property {string} [key]
 */

const KilnInput = class {
  /** @param {HTMLCanvasElement} element */
  constructor(element) {
    this.element = element;
    /** @type {KilnInputEvent[]} */
    this.events = [];
    this.ending = new AbortController();

    const options = { signal: this.ending.signal, passive: false };
    element.addEventListener('pointerdown', (event) => this.press(event), options);
    element.addEventListener('pointermove', (event) => this.point('move', event), options);
    element.addEventListener('pointerup', (event) => this.point('release', event), options);
    element.addEventListener('pointercancel', (event) => this.point('release', event), options);
    element.addEventListener('wheel', (event) => this.turnWheel(event), options);
    document.addEventListener('keydown', (event) => this.type(event), options);

    if (!element.hasAttribute('tabindex')) element.tabIndex = 0;
    element.style.touchAction = 'none';
  }

  stop() {
    this.ending.abort();
    const { element } = this;
    if (!kilnPresenters.isListening(element)) element.style.touchAction = '';
  }

  /** @param {KilnInputEvent} event */
  add(event) {
    const mostKept = 1024; // For a program that has stopped asking for frames.
    if (this.events.length < mostKept || event.kind === 'release') this.events.push(event);
  }

  /**
   * @param {KilnInputEvent['kind']} kind
   * @param {MouseEvent & {pointerId?: number}} event
   */
  point(kind, { offsetX, offsetY, pointerId: pointer = -1 }, notches = 0) {
    const { paddingLeft, paddingTop } = getComputedStyle(this.element);
    const x = (offsetX - parseFloat(paddingLeft)) * devicePixelRatio;
    const y = (offsetY - parseFloat(paddingTop)) * devicePixelRatio;
    this.add({ kind, pointer, x, y, notches });
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    // A drag goes on outside the canvas. A pointer that a script made up cannot be captured.
    if (event.isTrusted) this.element.setPointerCapture(event.pointerId);
    this.point('press', event);
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps with the control key.
    const pixels = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 17 : 100;
    const [lines, pages] = [3, 1];
    this.point('wheel', event, -event.deltaY / [pixels, lines, pages][event.deltaMode]);
  }

  /** Whether the window shows half of the canvas's height, or the canvas fills half of the window's. */
  isInView() {
    const { top, bottom, height } = this.element.getBoundingClientRect();
    const shown = Math.min(bottom, innerHeight) - Math.max(top, 0);
    return shown > 0 && shown >= Math.min(height, innerHeight) / 2;
  }

  /**
   * Keys for the page's controls are left to them, and shortcuts to the browser. An arrow either
   * goes to the program or scrolls the page, and never does both.
   * @param {KeyboardEvent} event
   */
  type(event) {
    const { key, target } = event;
    if (target !== this.element && target !== document.body) return;
    if ((event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState('AltGraph')) return;
    if (!/^(.|Arrow\w+|Enter|Escape|Backspace)$/u.test(key)) return;
    const [hasFocus, isArrow] = [target === this.element, key.startsWith('Arrow')];
    if (isArrow && !hasFocus && !this.isInView()) return;
    if (isArrow || hasFocus) event.preventDefault();
    this.add({ kind: 'key', key });
  }

  /**
   * Returns false if there is none.
   * @param {number} address
   */
  takeEvent(address) {
    const event = this.events.shift();
    if (!event) return false;
    const defaults = { pointer: 0, x: 0, y: 0, notches: 0, key: '' };
    const { kind, pointer, x, y, notches, key } = { ...defaults, ...event };
    HEAP32.set([['press', 'move', 'release', 'wheel', 'key'].indexOf(kind), pointer], address >>> 2);
    HEAPF32.set([x, y, notches], (address >>> 2) + 2);
    stringToUTF8(key, (address >>> 0) + 20, 16);
    return true;
  }
};

addToLibrary({ $KilnInput: KilnInput, $KilnInput__deps: ['$stringToUTF8'] });
