// Kernels that run long or nest deep, which shader compilers and drivers have limits for.
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using LongCode = OnEachBackend;
KILN_ON_EACH_BACKEND(LongCode);

std::uint32_t stirred(std::uint32_t value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = value * value + 7 + (value >> 9);
  return value;
}

/// Only Mesa's software drivers do, and they have this name behind each API. kiln finds out by
/// running a loop, so the name is a second opinion.
bool cuts_loops(const Device& device) {
  return device.properties().kind == DeviceKind::software &&
         device.name().find("llvmpipe") != std::string::npos;
}

void expect_right_or_refused(const Device& device, const Buffer<std::uint32_t>& result,
                             int rounds) {
  try {
    EXPECT_EQ(result.download()[1], stirred(1, rounds));
  } catch (const KernelFault& fault) {
    EXPECT_TRUE(cuts_loops(device)) << device << " runs loops to their end, yet " << fault.what();
    EXPECT_GT(rounds, 30'000);
    EXPECT_THAT(fault.what(), ::testing::HasSubstr("cuts them short"));
  }
}

TEST_P(LongCode, LoopsRunToTheirEndOrSayThatTheyDidNot) {
  auto result = gpu.allocate<std::uint32_t>(4);
  for (const int rounds : {1'000'000, 30'000}) {
    gpu.launch(4, [rounds, all = result.view()](Index1D i) { all[i] = stirred(i, rounds); });
    expect_right_or_refused(gpu.device(), result, rounds);
  }
}

/// A model with hundreds of operations, which a shader could not compile in time if it spelt them
/// out.
template <int... gates>
double open_gates(double voltage, std::integer_sequence<int, gates...> /*each*/) {
  double current = 0;
  const auto add_gate = [&](double middle) {
    const double rate = std::exp((voltage - middle) / 17) + 0.5;
    current += (voltage > middle ? std::log(rate) : 1 / rate) * (middle - voltage * 0.01);
  };
  (add_gate(gates * 1.5 - 20), ...);
  return current;
}

TEST_P(LongCode, AModelInDoublesCompiles) {
  KILN_NEEDS(Feature::doubles);
  constexpr std::make_integer_sequence<int, 60> gates;
  Accelerator device = context.create_accelerator(gpu.device(), {.doubles = DoubleMode::exact});
  auto currents = device.allocate<double>(100);
  device.launch(100,
                [=, out = currents.view()](Index1D i) { out[i] = open_gates(i - 30.25, gates); });
  const std::vector<double> found = currents.download();
  for (int i = 0; i < 100; ++i) EXPECT_NEAR(found[i], open_gates(i - 30.25, gates), 1e-10) << i;
}

TEST_P(LongCode, SoDoLoopsBetweenAStoreAndItsLoad) {
  constexpr int rounds = 40'000;  // WebGL runs the thread again for the load.
  auto result = gpu.allocate<std::uint32_t>(4);
  gpu.launch(1, [all = result.view(), zero = 0](Index1D i) {
    all[zero] = stirred(i + 1, rounds + zero);
    all[1] = all[0];
  });
  expect_right_or_refused(gpu.device(), result, rounds);
}

TEST_P(LongCode, SoDoLoopsOfBarriers) {
  KILN_NEEDS(Feature::barriers);
  constexpr int rounds = 70'000;
  auto result = gpu.allocate<std::uint32_t>(4);
  gpu.launch(Groups{.count = 1, .size = 2}, [all = result.view()] {
    std::uint32_t value = group::index().x;
    if (value == 0) return;
    for (int round = 0; round < rounds; ++round) {
      value = stirred(value, 1);
      group::barrier();
    }
    all[1] = value;
  });
  expect_right_or_refused(gpu.device(), result, rounds);
}

template <std::uint32_t... steps>
std::uint32_t wander(std::uint32_t value, const std::uint32_t* table,
                     std::integer_sequence<std::uint32_t, steps...> /*each*/) {
  for (std::uint32_t round = 0; round < table[3]; ++round) {
    ((value = (value >> steps % 8 & 1) != 0 ? value + table[value % 4]
                                            : value / table[steps % 4] + round),
     ...);
  }
  return value;
}

TEST_P(LongCode, ALoopHasManyBranchesInARow) {
  constexpr std::make_integer_sequence<std::uint32_t, 60> steps;
  const std::vector<std::uint32_t> table{7, 2, 1, 5};
  auto results = gpu.allocate<std::uint32_t>(100);
  gpu.launch(
      100,
      [steps](Index1D i, View<const std::uint32_t> in, View<std::uint32_t> out) {
        out[i] = wander(i * 1'000'003, in.data(), steps);
      },
      gpu.upload(table), results);
  const std::vector<std::uint32_t> actual = results.download();
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(actual[i], wander(i * 1'000'003, table.data(), steps)) << i;
}

/// Each step is inside the `else` of the one before.
template <int step>
[[gnu::always_inline]] inline std::uint32_t chain(std::uint32_t key, const std::uint32_t* table) {
  if constexpr (step == 0) {
    return 0;
  } else {
    if (key <= table[step % 4] * step) return table[(key + step) % 4] / (key + step) + step;
    return chain<step - 1>(key - table[step % 3], table) ^ step;
  }
}

TEST_P(LongCode, BranchesNestDeeperThanShadersAllow) {
  constexpr int depth = 150;
  constexpr int count = 3000;
  const std::vector<std::uint32_t> table{1, 3, 2, 5};
  auto results = gpu.allocate<std::uint32_t>(count);
  gpu.launch(
      count,
      [](Index1D i, View<const std::uint32_t> in, View<std::uint32_t> out) {
        out[i] = chain<depth>(i, in.data());
      },
      gpu.upload(table), results);
  const std::vector<std::uint32_t> actual = results.download();
  for (int i = 0; i < count; ++i) ASSERT_EQ(actual[i], chain<depth>(i, table.data())) << i;
}

}  // namespace
}  // namespace kiln::testing
