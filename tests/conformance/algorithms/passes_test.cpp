// The algorithms' form for WebGL, on the other back ends: `debug` checks each of its indices, and
// on a GPU its threads race, as they never do in one draw.
#include <cstdint>
#include <functional>

#include "conformance/algorithms/properties.hpp"
#include "conformance/algorithms/segment_properties.hpp"

namespace kiln::testing {
namespace {

class Passes : public OnEachBackend {
 protected:
  void SetUp() override {
    const DeviceKind kind = gpu.device().properties().kind;
    if (kind != DeviceKind::debug && kind != DeviceKind::gpu) {
      GTEST_SKIP() << "this device would show no more than debug and webgl do";
    }
    tuning_.form = detail::Form::passes;
    tuning_.passes.hint_spacing = 2;
    tuning_.pyramid = {.bits = 1, .batch = 3, .threads = 5};
    tuning_.runs = {.reduce_run = 3,
                    .integer_reduce_run = 3,
                    .scan_run = 3,
                    .group_runs = 5,
                    .scans_gather = true};
  }

  Workspace on() { return detail::Job::tuned(gpu, tuning_); }

 private:
  detail::Tuning tuning_;
};
KILN_ON_EACH_BACKEND(Passes);

TEST_P(Passes, GiveTheSameAtEachSmallSize) {
  for (int size = 1; size < 100; ++size) {
    const auto maps = random_elements<Affine>(size);
    expect_reduce(on(), maps, Affine(3, 4), std::multiplies{}, aligned_offset);
    expect_inclusive_scan(on(), maps, std::multiplies{}, aligned_offset);
    expect_exclusive_scan(on(), maps, Affine(3, 4), std::multiplies{}, aligned_offset);
    expect_sort_by_key<int>(on(), random_numbers(size, 0, 20), Order::ascending, aligned_offset);
    for (const auto& offsets : all_offsets(size)) {
      expect_reduce_segments(on(), maps, offsets, Affine(3, 4), std::multiplies{});
    }
  }
}

TEST_P(Passes, ScanInPlace) {
  expect_inclusive_scan(on(), random_elements<Affine>(some_sizes(gpu).back()), std::multiplies{},
                        aligned_offset);
}

}  // namespace
}  // namespace kiln::testing
