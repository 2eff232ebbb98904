// Random programs against the interpreter, for the shapes of control flow that nobody thinks of.

#include "backends/engine_test.hpp"
#include "ir/text.hpp"
#include "support/random_kernel.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

constexpr std::int64_t indices = 21;

TEST_P(EngineTest, RandomProgramsAgreeWithTheInterpreter) {
  const auto check = [&](std::uint32_t first_seed, std::uint32_t count) {
    for (std::uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
      const ir::Module kernel = random_kernel(seed);
      const Words expected = interpret_kernel(kernel, indices, indices * words_per_index);
      ASSERT_EQ(run(kernel, {indices, 1, 1}, Words(expected.size())), expected) << print(kernel);
    }
  };
  // PoCL and Mesa compile slowly.
  if (GetParam() >= Backend::opencl && GetParam() <= Backend::webgl) return check(0, 20);
  if (GetParam() == Backend::wasm) {
    check(0, 20);
    const ScopedVariable vectors("KILN_TEST_VECTORS", "1");
    return check(20, 40);
  }
  if (GetParam() != Backend::cpu) return check(0, 60);
  for (const std::uint32_t lanes : {1, 4, 8, 16}) {
    const ScopedVariable width("KILN_CPU_LANES", std::to_string(lanes).c_str());
    reopen();
    check(16 * lanes, 16);
  }
}

}  // namespace
}  // namespace kiln::testing
