#include "support/scoped_variable.hpp"
#include "webgpu/fixture.hpp"

namespace kiln::testing {
namespace {

auto opening(const ContextOptions& options) {
  return [=] { (void)Context(options).create_accelerator(Backend::webgpu); };
}

TEST(WebGpuLibrary, IsSoughtOnlyWhereTheOptionOrTheVariableSays) {
  const ScopedVariable variable("KILN_WGPU_LIBRARY", "/no/such/variable.so");
  EXPECT_THAT(opening({}), throws<BackendUnavailable>("wgpu-native 27", "/no/such/variable.so"));
  EXPECT_THAT(opening({.wgpu_library = "/no/such/option.so"}),
              throws<BackendUnavailable>("/no/such/option.so"));
}

TEST(WebGpuLibrary, MustHaveTheFunctions) {
  EXPECT_THAT(opening({.wgpu_library = "libm.so.6"}), throws<BackendUnavailable>("has no wgpu"));
}

}  // namespace
}  // namespace kiln::testing
