// Kernels whose conditions a driver would nest deeper than it can.
#include <bit>
#include <cstdint>
#include <vector>

#include "support/backends.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using Word = std::uint32_t;

// clang-format off
#define KILN_TEN(step, tens)                                            \
  step(tens##0) step(tens##1) step(tens##2) step(tens##3) step(tens##4) \
  step(tens##5) step(tens##6) step(tens##7) step(tens##8) step(tens##9)
#define KILN_HUNDRED(step)                                                                 \
  KILN_TEN(step, ) KILN_TEN(step, 1) KILN_TEN(step, 2) KILN_TEN(step, 3) KILN_TEN(step, 4) \
  KILN_TEN(step, 5) KILN_TEN(step, 6) KILN_TEN(step, 7) KILN_TEN(step, 8) KILN_TEN(step, 9)
// clang-format on

class ManyBranches : public OnEachBackend {
 protected:
  static constexpr int count = 1000;

  /// `function(i, in)` takes a pointer on the host, and a view in the kernel.
  static void expect_same_as_host(Accelerator& on, auto function) {
    std::vector<Word> input(count + 100);
    for (Word i = 0; i < input.size(); ++i) input[i] = (i + 1) * 2654435761U >> 4;
    auto results = on.allocate<Word>(count);
    on.launch(
        count,
        [function](Index1D i, View<const Word> in, View<Word> out) { out[i] = function(i, in); },
        on.upload(input), results);
    const std::vector<Word> found = results.download();
    for (int i = 0; i < count; ++i) ASSERT_EQ(found[i], function(i, input.data())) << i;
  }
};
KILN_ON_EACH_BACKEND(ManyBranches);

TEST_P(ManyBranches, InASwitchInALoop) {
#define KILN_CASE(k) \
  case (k) * 3:      \
  case 1000 - (k): value += in[k] * (i + (k)); break;
  expect_same_as_host(gpu, [](int i, auto in) {
    Word value = 0;
    for (int round = i % 3; round >= 0; --round) {
      switch (i + round) {
        KILN_HUNDRED(KILN_CASE)
        default: continue;
      }
      value ^= value >> 3;
    }
    return value;
  });
}

#define KILN_LEAVE(k)                                   \
  if (in[k] % 1000 == static_cast<Word>(i)) return sum; \
  sum += in[(k) + 1];

[[gnu::noinline]] Word sum_until_found(int i, const Word* in, Word sum) {
  KILN_HUNDRED(KILN_LEAVE)
  return ~sum;
}

TEST_P(ManyBranches, ThatReturnFromACallerAndItsCallee) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  expect_same_as_host(gpu, [](int i, auto in) {
    Word sum = 0;
    KILN_HUNDRED(KILN_LEAVE)
    return sum_until_found(i, &in[100], sum);
  });
}

struct Wide {
  std::uint64_t integer;
  double real;
};

template <int Depth>
[[gnu::always_inline]] inline Wide nested(const Word* in, Wide outer) {
  if constexpr (Depth > 0) {
    if (in[Depth] % 64 != 0) {
      const Wide inner = nested<Depth - 1>(in, {outer.integer * 3 + in[Depth], -outer.real});
      return {inner.integer ^ outer.integer >> 7, in[Depth] & 64 ? inner.real : outer.real};
    }
  }
  return outer;
}

TEST_P(ManyBranches, NestedAroundValuesOf64Bits) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page || GetParam() == Backend::webgl);
  expect_same_as_host(gpu, [](int i, auto in) {
    const Wide wide = nested<50>(&in[i], {0x0123'4567'89AB'CDEF, in[i] / 3.0});
    const std::uint64_t bits = wide.integer + std::bit_cast<std::uint64_t>(wide.real * 7);
    return static_cast<Word>(bits ^ bits >> 32);
  });
}

TEST_P(ManyBranches, ThatCheckedModeAdds) {
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
#define KILN_TAP(k) sum += in[i + (k)];
  expect_same_as_host(checked, [](int i, auto in) {
    Word sum = 0;
    KILN_HUNDRED(KILN_TAP)
    return sum;
  });
}

TEST_P(ManyBranches, BetweenBarriers) {
  KILN_NEEDS(Feature::barriers);
  std::vector<Word> input(101, 1'000'999);
  input[90] = 5;
  auto results = gpu.allocate<Word>(64);
  gpu.launch(
      Groups{.count = 1, .size = 64},
      [](View<const Word> in, View<Word> out) {
        const int i = group::index().x;
        auto sums = shared_array<Word, 64>();
        sums[i] = [&, sum = Word{0}]() mutable {
          KILN_HUNDRED(KILN_LEAVE)
          return ~sum;
        }();
        group::barrier();
        out[i] = sums[63 - i];
      },
      gpu.upload(input), results);
  const std::vector<Word> found = results.download();
  for (int i = 0; i < 64; ++i) EXPECT_EQ(found[63 - i], sum_until_found(i, input.data(), 0)) << i;
}

}  // namespace
}  // namespace kiln::testing
