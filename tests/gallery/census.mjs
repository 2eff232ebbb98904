// Counts what a page keeps alive: the objects of WebGPU, WebGL and Wasm, and bytes of each kind.
import assert from 'node:assert/strict';

/** Runs first in a page, and keeps a weak hold on each object that a back end makes. */
export function trackObjects() {
  /** @type {WeakRef<object>[]} */
  let made = [];
  const track = (/** @type {any} */ result) => {
    if (result instanceof Promise) result.then(track, () => {});
    else if (result instanceof Object) made.push(new WeakRef(result));
    return result;
  };
  for (const type of ['GPUAdapter', 'GPUDevice', 'GPUTexture', 'WebGL2RenderingContext', 'OffscreenCanvas']) {
    const { prototype } = Reflect.get(globalThis, type);
    for (const name of Object.keys(prototype)) {
      if (!/^(create.*|requestDevice|fenceSync|getContext)$/.test(name)) continue;
      prototype[name] = new Proxy(prototype[name], { apply: (...call) => track(Reflect.apply(...call)) });
    }
  }
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct: (...call) => track(Reflect.construct(...call)) });

  Reflect.set(globalThis, 'countObjects', () => {
    const alive = new Set(made.flatMap((weak) => weak.deref() ?? []));
    made = [...alive].map((object) => new WeakRef(object));
    /** @type {Record<string, number>} */
    const counts = {};
    const add = (/** @type {string} */ name, amount = 1) => (counts[name] = (counts[name] ?? 0) + amount);
    for (const object of alive) {
      add(object.constructor.name);
      if (object instanceof WebAssembly.Memory) add('bytes of Memory', object.buffer.byteLength);
      if (object.constructor.name === 'GPUBuffer') add('bytes of GPUBuffer', Reflect.get(object, 'size'));
    }
    return counts;
  });
}

/**
 * What is alive after a full collection, in a page that began with `trackObjects`.
 * @param {import('playwright-core').Page} page
 */
export async function takeCensus(page) {
  const session = await page.context().newCDPSession(page);
  const collect = () => session.send('HeapProfiler.collectGarbage');
  await collect();
  await collect(); // What only the browser's own heap held goes in a second round.
  /** @type {Record<string, number>} */
  const counts = await page.evaluate('countObjects()');
  assert.notDeepEqual(counts, {}, 'the census saw nothing');
  counts.Worker = page.workers().length;
  await collect();
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return { counts, scriptBytes: usedSize, programBytes: Number(await page.getAttribute('#heap', 'value')) };
}

/**
 * No count may have risen. Each of the run time's four busy deques may have taken a second block,
 * which it keeps, and JavaScript's heap holds the code that the browser compiles as it goes.
 * @param {Awaited<ReturnType<typeof takeCensus>>} before
 * @param {Awaited<ReturnType<typeof takeCensus>>} now
 */
export function expectFlat(before, now) {
  const figures = JSON.stringify({ before, now }, null, 1);
  for (const [name, count] of Object.entries(now.counts)) assert.ok(count <= (before.counts[name] ?? 0), figures);
  const block = 4096;
  const growth = Math.max(now.programBytes - before.programBytes, 0);
  const blocks = Math.round(growth / block);
  assert.ok(blocks <= 4 && Math.abs(growth - blocks * block) < 1000, figures);
  assert.ok(now.scriptBytes - before.scriptBytes < 500_000, figures);
}
