// A case is a function `std::uint64_t run(std::uint32_t i, const std::uint32_t* data)` over 1,024
// random words. It passes if a kernel and the host get the same result for each i.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "support/backends.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {

template <auto run>
void run_case(Index1D i, View<const std::uint32_t> data, View<std::uint64_t> results) {
  results[i] = run(i, data.data());
}

template <auto run>
void expect_same_as_host(Accelerator& gpu) {
  constexpr std::uint32_t count = 1024;
  std::mt19937 random(2026);
  std::vector<std::uint32_t> words(count);
  for (std::uint32_t& word : words) word = random();

  auto results = gpu.allocate<std::uint64_t>(count);
  gpu.launch<run_case<run>>(count, gpu.upload(words), results);
  const std::vector<std::uint64_t> actual = results.download();
  for (std::uint32_t i = 0; i < count; ++i)
    ASSERT_EQ(actual[i], run(i, words.data())) << "i = " << i;
}

}  // namespace kiln::testing

#define KILN_CASE(suite, name) \
  TEST_P(suite, name) { kiln::testing::expect_same_as_host<name::run>(gpu); }

/// For a case that a browser with no GPU takes many seconds to compile.
#define KILN_CASE_SLOW_IN_PAGES(suite, name)            \
  TEST_P(suite, name) {                                 \
    KILN_SLOW_IN_SOFTWARE_IF(kiln::testing::in_page);   \
    kiln::testing::expect_same_as_host<name::run>(gpu); \
  }
