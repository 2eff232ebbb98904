// The compiler's own type of 16 bits, which Clang does not have in a page.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using Float16 = OnEachBackend;
KILN_ON_EACH_BACKEND(Float16);

struct Pair {
  _Float16 first, second;
};
using Results = std::array<_Float16, 12>;

[[gnu::noinline]] Pair sorted(Pair pair) {
  return pair.second < pair.first ? Pair{pair.second, pair.first} : pair;
}

Results results_of(Pair in, _Float16 scale, int number) {
  const auto [a, b] = in;
  return {static_cast<_Float16>(a + b),
          static_cast<_Float16>(a - b),
          static_cast<_Float16>(a * scale),
          static_cast<_Float16>(a / b),
          static_cast<_Float16>(-a),
          static_cast<_Float16>(std::fabs(float{b})),
          sorted(in).first,
          static_cast<_Float16>(std::sqrt(static_cast<float>(a))),
          static_cast<_Float16>(number * 3),
          static_cast<_Float16>(a * (1 + 0x1p-11 + 0x1p-40)),  // A float would make that a tie.
          static_cast<_Float16>(a < 1000 ? static_cast<int>(a) : 7),
          static_cast<_Float16>(__builtin_isnormal(a) ? 1 : 0)};
}

constexpr const char* no_host = "Clang and MinGW's libgcc disagree on how to pass a _Float16";

TEST_P(Float16, GivesTheHostsResults) {
  if (with_mingw) GTEST_SKIP() << no_host;
  std::vector<Pair> in;
  for (std::uint16_t bits = 0; bits <= 0x7C00; bits += 4) {
    in.push_back({std::bit_cast<_Float16>(bits),
                  std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits * 9973))});
  }
  const _Float16 scale = 0.3F;
  auto out = gpu.allocate<Results>(std::ssize(in));
  gpu.launch(
      out.extent(),
      [](Index1D i, View<const Pair> from, View<Results> to, _Float16 factor) {
        to[i] = results_of(from[i], factor, i);
      },
      gpu.upload(in), out, scale);
  const std::vector<Results> found = out.download();
  for (int i = 0; i < std::ssize(in); ++i) {
    const Results expected = results_of(in[i], scale, i);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      if (std::isnan(float{expected[k]}) && std::isnan(float{found[i][k]})) continue;
      ASSERT_EQ(std::bit_cast<std::uint16_t>(found[i][k]),
                std::bit_cast<std::uint16_t>(expected[k]))
          << "result " << k << " of " << i;
    }
  }
}

TEST_P(Float16, IsAddedAtomically) {
  if (with_mingw) GTEST_SKIP() << no_host;
  KILN_NEEDS(Feature::atomics);
  auto sums = gpu.upload(std::vector<_Float16>(3));
  gpu.launch(
      300,
      [](Index1D i, View<_Float16> to) {
        atomic::add(to[i % 2], 1);
        __atomic_fetch_sub(&to[2], 2, __ATOMIC_RELAXED);
      },
      sums);
  const std::vector<_Float16> found = sums.download();
  EXPECT_THAT(std::vector<float>(found.begin(), found.end()),
              ::testing::ElementsAre(150, 150, -600));
}

}  // namespace
}  // namespace kiln::testing
