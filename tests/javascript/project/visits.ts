// Loads itself several times, and reports which compilers each visit downloaded.
import { open } from 'kiln';

import { equal } from './check.js';
import { saxpy } from './kernels.js';

const visits = ['ready made', 'compiled', 'kept', 'damaged'];
const earlier: unknown[] = JSON.parse(sessionStorage.getItem('visits') ?? '[]');
const name = visits[earlier.length];

const resultOf = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));

/** It comes after kiln's own writes. */
async function changeKeptCode(change: (bytes: Uint8Array) => void) {
  const store = (await resultOf(indexedDB.open('kiln webgpu'))).transaction('code', 'readwrite').objectStore('code');
  for (const entry of await resultOf(store.getAll())) {
    change(entry.bytes);
    store.put(entry);
  }
  await new Promise((resolve) => (store.transaction.oncomplete = resolve));
}

async function run() {
  using gpu = await open({ backend: 'webgpu' });
  using x = gpu.upload('f32', [1, 2]);
  using y = gpu.upload('f32', [5, 5]);
  if (name !== 'ready made') await saxpy.warmUp(2, 3, x, y);
  saxpy(2, 3, x, y);
  equal(await y.download(), [8, 11]);
  await changeKeptCode((bytes) => (bytes[bytes.length >> 1] ^= name === 'kept' ? 1 : 0));

  const files = performance.getEntriesByType('resource').map((entry) => entry.name);
  earlier.push([name, files.flatMap((file) => file.match(/for-(webgpu|webgl|wasm)/g) ?? [])]);
  sessionStorage.setItem('visits', JSON.stringify(earlier));
  if (earlier.length < visits.length) location.reload();
  else console.log(JSON.stringify(earlier));
}
run();
