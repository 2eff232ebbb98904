// Keeps generated code between visits, in IndexedDB. A launch cannot wait for that, so a back end's
// entries are all read as it opens. Where there is no such storage, or it fails, nothing is kept.

/** @typedef {{key: string, bytes: Uint8Array, time: number}} KilnKeptEntry */

const KilnKeptCode = class {
  /** @param {string} name of its back end */
  constructor(name) {
    this.name = name;
    /** @type {Map<string, KilnKeptEntry>} Oldest first. */
    this.entries = new Map();
    this.size = 0;
    /** @type {IDBDatabase | undefined} */
    this.database = undefined;
    this.isLoading = true;

    const longestWait = 500; // Compiling again would be quicker.
    const finish = () => {
      clearTimeout(timer);
      this.isLoading = false;
      kilnWake();
    };
    const timer = setTimeout(finish, longestWait);
    this.load().then(finish, finish);
  }

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  result(request) {
    return new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = reject;
    });
  }

  async load() {
    const opening = indexedDB.open(`kiln ${this.name}`);
    opening.onupgradeneeded = () => opening.result.createObjectStore('code', { keyPath: 'key' });
    const database = await this.result(opening);
    database.onversionchange = () => database.close(); // So that the page can delete it.
    /** @type {KilnKeptEntry[]} */
    const entries = await this.result(database.transaction('code').objectStore('code').getAll());
    this.database = database;
    for (const entry of entries.sort((a, b) => a.time - b.time)) {
      if (entry.bytes instanceof Uint8Array) this.add(entry);
    }
  }

  /** @param {(store: IDBObjectStore) => void} change */
  write(change) {
    try {
      if (this.database) change(this.database.transaction('code', 'readwrite').objectStore('code'));
    } catch {
      this.database = undefined;
    }
  }

  /** @param {string} key */
  drop(key) {
    this.size -= this.entries.get(key)?.bytes.length ?? 0;
    this.entries.delete(key);
  }

  /** @param {KilnKeptEntry} entry */
  add(entry) {
    const mostBytes = 4 << 20;
    this.drop(entry.key);
    this.entries.set(entry.key, entry);
    this.size += entry.bytes.length;
    for (const key of this.entries.keys()) {
      if (this.size <= mostBytes || key === entry.key) break;
      this.drop(key);
      this.write((store) => store.delete(key));
    }
  }
};

/** @type {Record<string, KilnKeptCode>} */
const kilnKeptCode = {};

/** @type {Record<string, (...parameters: number[]) => unknown>} */
const kilnKeptCodeCalls = {
  kiln_kept_code_open: (address) => {
    const name = UTF8ToString(address);
    kilnKeptCode[name] ??= new KilnKeptCode(name);
  },
  kiln_kept_code_is_loading: (name) => kilnKeptCode[UTF8ToString(name)]?.isLoading ?? false,
  kiln_kept_code_find: (name, key) =>
    kilnParcel.leave(kilnKeptCode[UTF8ToString(name)].entries.get(UTF8ToString(key))?.bytes),
  kiln_kept_code_store: (name, key, bytes, size) => {
    const kept = kilnKeptCode[UTF8ToString(name)];
    const entry = { key: UTF8ToString(key), bytes: kilnParcel.copy(bytes, size), time: Date.now() };
    kept.add(entry);
    kept.write((store) => store.put(entry));
  },
};

addToLibrary({
  $KilnKeptCode: KilnKeptCode,
  $kilnKeptCode: kilnKeptCode,
  $kilnKeptCode__deps: ['$KilnKeptCode', '$UTF8ToString', '$kilnParcel', '$kilnWake'],
  ...kilnKeptCodeCalls,
  ...Object.fromEntries(Object.keys(kilnKeptCodeCalls).map((name) => [`${name}__deps`, ['$kilnKeptCode']])),
});
