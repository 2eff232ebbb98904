// Runs kernels written in IR on each compiled back end, through the interface that the run time
// uses. This reaches operations and shapes of code that no C++ source is sure to produce.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "image/launch_abi.hpp"
#include "runtime/backend.hpp"

namespace kiln::testing {

using Words = std::vector<std::uint64_t>;

/// A module with `declarations`, and an entry that is `body` after these lines:
///   %arguments: ptr = the arguments, where word k (from 1) holds k
///   %data: ptr      = the one buffer
ir::Module kernel_module(std::string_view body, std::string_view declarations = "");

/// Such a module, as the run time would hand it to a back end.
struct TestKernel : targets::Kernel {
  explicit TestKernel(ir::Module its_module, const targets::GroupShape& its_group = {256, 1, 1},
                      std::uint32_t argument_words = 4);

  /// What a back end's `compile` makes of it.
  template <class Target>
  auto compiled_for(const Target& target) const {
    ir::Module copy = module;
    passes::Runner runner(copy);
    return compile(runner, *this, target);
  }
  runtime::SharedCode generated_by(const runtime::Engine& engine,
                                   runtime::Quirks quirks = {}) const;

  ir::Module module;
};

/// Whether KILN_CPU_MODULE names none, so that cpu has kiln's own compiler.
bool lacks_cpu_module();

class EngineTest : public ::testing::TestWithParam<Backend> {
 protected:
  /// Returns the buffer after a launch. Without a GPU, `cuda` still has ptxas check the kernel
  /// before the test is skipped.
  Words run(ir::Module module, const runtime::Extent& extent, Words data);

  /// Skips the test if there is no device.
  runtime::Engine& engine();

  /// Opens the device again, for a test that has changed the environment.
  void reopen() { SetUp(); }

  std::uint32_t argument_words = 4;
  FaultRecord fault{};  ///< Of the last run.
  static constexpr std::uint32_t kernel_number = 77;

 private:
  void SetUp() override;

  std::unique_ptr<runtime::Engine> engine_;
  runtime::Quirks quirks_;
  std::string why_absent_;
};

}  // namespace kiln::testing

#define KILN_NOT_ON_WEBGL(reason) \
  if (GetParam() == Backend::webgl) GTEST_SKIP() << (reason)
#define KILN_NOT_ON_SHADERS(reason) \
  if (GetParam() == Backend::webgl || GetParam() == Backend::webgpu) GTEST_SKIP() << (reason)
