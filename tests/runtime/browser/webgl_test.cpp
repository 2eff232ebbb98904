// What only a browser does to the webgl back end, or offers in its place.
#include "support/backends.hpp"

extern "C" void kiln_test_lose_newest_context();

namespace kiln::testing {
namespace {

using ::testing::Each;

void increment(Index1D i, View<int> values) { ++values[i]; }
void wait_for_group(View<int> values) {
  group::barrier();
  values[0] = 1;
}

TEST(WebGlInAPage, ALostContextFailsWhatIsPendingAndANewOneWorks) {
  const Context context;
  Accelerator gpu = context.create_accelerator(Backend::webgl);
  auto values = gpu.allocate<int>(100);
  gpu.launch<increment>(100, values);
  const Event pending = gpu.record_event();
  kiln_test_lose_newest_context();
  EXPECT_THROW(pending.wait(), DeviceLost);
  EXPECT_THROW((void)values.download(), DeviceLost);
  EXPECT_THROW(gpu.launch(1, [all = values.view()](Index1D i) { all[i] = 3; }), DeviceLost);

  Accelerator next = context.create_accelerator(Backend::webgl);
  auto fresh = next.allocate<int>(100);
  next.launch<increment>(100, fresh);
  EXPECT_THAT(fresh.download(), Each(1));
}

TEST(WebGlInAPage, GivesWayToWasmForAKernelThatCooperates) {
  std::vector<Backend> fit;
  for (const Device& device : Context().devices(Requirements::of<wait_for_group>())) {
    fit.push_back(device.backend());
  }
  EXPECT_THAT(fit, ::testing::UnorderedElementsAre(Backend::webgpu, Backend::wasm));
}

}  // namespace
}  // namespace kiln::testing
