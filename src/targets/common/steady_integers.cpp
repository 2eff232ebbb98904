#include "targets/common/steady_integers.hpp"

#include <string>
#include <vector>

#include "passes/analysis/wished_integers.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/specialize.hpp"
#include "passes/workarounds/pinned_floats.hpp"

namespace kiln::targets {

using namespace passes;

void fold_steady_integers(Runner& runner, const Kernel& kernel, const Wishlist& wishes,
                          bool fuses) {
  const std::vector<WishedInteger> wished =
      find_wished_integers(runner.module, kernel.divisor_room.offset);
  if (wished.empty()) return;
  runner.run<pin_floats>(fuses);  // In every variant alike, so before anything is granted.

  std::vector<KnownBytes> known;
  for (const auto [offset, bytes, largest] : wished) {
    if (const auto value = wishes.ask({Wish::Kind::integer, offset, bytes, largest})) {
      known.push_back({offset, std::string(reinterpret_cast<const char*>(&*value), bytes)});
    }
  }
  if (known.empty()) return;
  runner.run<record_known_bytes>(known);
  optimize(runner);
}

}  // namespace kiln::targets
