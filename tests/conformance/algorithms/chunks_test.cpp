// The form in which wasm folds integers, with pieces so small that short inputs take many.
#include <cstdint>
#include <functional>

#include "conformance/algorithms/properties.hpp"

namespace kiln::testing {
namespace {

class Chunks : public OnEachBackend {
 protected:
  void SetUp() override {
    if (detail::tuning_for(gpu.device()).form != detail::Form::chunks) {
      GTEST_SKIP() << "this form is for the host's cores";
    }
  }
};
KILN_ON_EACH_BACKEND(Chunks);

TEST_P(Chunks, FoldIntegersInPieces) {
  detail::Tuning tuning = detail::tuning_for(gpu.device());
  tuning.chunks.fold_lanes = 4;
  tuning.chunks.fold_piece = 256;
  for (const int cores : {1, 3}) {
    tuning.chunks.cores = cores;
    const Workspace on = detail::Job::tuned(gpu, tuning);
    for (const int size : {255, 256, 257, 768, 769, 2605}) {
      const auto words = random_elements<std::uint32_t>(size);
      expect_reduce(on, words, 5U, std::plus{}, odd_offset);
      expect_exclusive_scan(on, words, 5U, std::plus{}, aligned_offset);
      expect_inclusive_scan(on, random_elements<std::uint64_t>(size), std::bit_xor{}, odd_offset);
    }
  }
}

}  // namespace
}  // namespace kiln::testing
