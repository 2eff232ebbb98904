// Asks the engine what it can run. WebKit's synchronous calls would hold the page until its compiler
// has finished with the program itself.

/** @returns {Promise<number>} 0 without SIMD, 1 with it, and 2 if relaxed SIMD's multiply-add fuses too */
const kilnTestFeatures = async () => {
  /**
   * Runs a module whose one function is `(export "f") (param f32 f32) (result f32)`.
   * @param {number[]} code
   */
  const run = async (...code) => {
    const declarations = [0, 97, 115, 109, 1, 0, 0, 0, 1, 7, 1, 96, 2, 125, 125, 1, 125, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0];
    const firstLane = [253, 31, 0];
    const body = [0, ...code, ...firstLane, 11];
    const bytes = Uint8Array.of(...declarations, 10, body.length + 2, 1, body.length, ...body);
    const { instance } = await WebAssembly.instantiate(bytes);
    return /** @type {Function} */ (instance.exports['f'])(1 + 2 ** -12, -1 - 2 ** -11);
  };
  /** @param {number} parameter */
  const splat = (parameter) => [32, parameter, 253, 19];
  const relaxedMultiplyAdd = [253, 133, 2];
  const [simd, fused] = await Promise.all(
    // (1 + 2^-12)^2 - (1 + 2^-11) is zero if the product is rounded.
    [run(...splat(0)), run(...splat(0), ...splat(0), ...splat(1), ...relaxedMultiplyAdd)].map((test) => test.catch(() => 0)),
  );
  return fused ? 2 : simd ? 1 : 0;
};

addToLibrary({ $kilnTestFeatures: kilnTestFeatures });
