// Bytes of a length that C++ cannot know beforehand. A call leaves them and gives their count, and
// C++ makes room and takes them.

const kilnParcel = {
  /** @type {Uint8Array | undefined} */
  bytes: undefined,

  /** @param {Uint8Array | undefined} bytes */
  leave(bytes) {
    kilnParcel.bytes = bytes;
    return bytes?.length ?? 0;
  },

  /** @type {(address: number, size: number) => Uint8Array<ArrayBuffer>} The other way. */
  copy: (address, size) => HEAPU8.slice(address >>> 0, (address >>> 0) + size),
};

addToLibrary({
  $kilnParcel: kilnParcel,

  kiln_take_bytes__deps: ['$kilnParcel'],
  /** @param {number} to */
  kiln_take_bytes: (to) => {
    HEAPU8.set(kilnParcel.bytes ?? [], to >>> 0);
    kilnParcel.leave(undefined);
  },
});
