// An Emscripten library: passes the program's reports on to the page that loaded it.

addToLibrary({
  /**
   * @param {number} texts the address of an array of C strings
   * @param {number} count
   */
  gallery_report: (texts, count) => {
    const addresses = HEAPU32.subarray(texts / 4, texts / 4 + count);
    Module.onReport(...Array.from(addresses, (address) => UTF8ToString(address)));
  },
});
