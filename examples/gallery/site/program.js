// Loads the C++ program. ../browser/page.hpp is the other end.
import { dropKilnSettings } from './address.js';

/** @type {Record<string, {title: string, language: string}>} */
export const backends = {
  webgpu: { title: 'WebGPU', language: 'WGSL' },
  webgl: { title: 'WebGL', language: 'GLSL' },
  wasm: { title: 'Wasm', language: 'Wasm' },
};

/**
 * @param {Record<string, (...fields: string[]) => void>} listeners for what the program reports
 * @returns {Promise<(name: string, ...texts: string[]) => void>} calls its `gallery_NAME`
 */
export async function loadProgram(listeners) {
  /** @type {(event: string, ...fields: string[]) => void} */
  const onReport = (event, ...fields) => {
    // Later, so that a listener neither calls into the program from within it nor throws through it.
    queueMicrotask(() => listeners[event](...fields));
  };
  dropKilnSettings();
  try {
    const { default: create } = await import(new URL('kiln_gallery.js', import.meta.url).href);
    const program = await create({ onReport });
    program.onAbort = (/** @type {unknown} */ reason) => onReport('error', 'stopped', `${reason}`);
    return (name, ...texts) => program.ccall(`gallery_${name}`, null, texts.map(() => 'string'), texts);
  } catch (error) {
    listeners.error('unloaded', `${error}`);
    return () => {};
  }
}
