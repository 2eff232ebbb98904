// Has NVIDIA's assembler check the PTX of every kernel in this program, which needs no GPU.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "image/launch_abi.hpp"
#include "ir/binary.hpp"
#include "kiln/error.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/thread_pool.hpp"
#include "support/ptxas.hpp"
#include "support/slow_tests.hpp"
#include "targets/common/specialization.hpp"
#include "targets/cuda/pipeline.hpp"

namespace kiln::testing {
namespace {

/// The kernels with which limits_test.cpp asks for too much.
constexpr const char* past_limits = "kiln::testing::use_local_array";

std::string ptx_of(const KernelImage& image, const std::string& encoded) {
  ir::Module module = ir::decode(encoded);
  const targets::Kernel kernel{
      .name = image.name,
      .header_offset = image.layout.header_offset(),
      .group = {32, 4, 2},
      .over_groups = !module.functions[module.entry].contains(ir::Op::launch_index)};
  passes::Specialization specialization = targets::general_specialization(image.layout);
  if (kernel.over_groups) specialization.group = {kernel.group, 32, 1024};
  passes::Runner runner(module);
  passes::specialize(runner, specialization);
  return cuda::compile(runner, kernel, {cuda::oldest_compute_capability}).source;
}

void expect_to_assemble(std::string KernelImage::* form, int one_in = 1) {
  if (!find_ptxas()) GTEST_SKIP() << "ptxas is not installed";
  const std::vector<KernelImage>& kernels = runtime::decoded_table(kiln_embedded_kernels).kernels;
  ASSERT_FALSE(kernels.empty());
  runtime::parallel_for(std::ssize(kernels) / one_in, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) {
      const KernelImage& image = kernels[index * one_in];
      try {
        EXPECT_EQ(ptxas_errors(ptx_of(image, image.*form)), "") << image.name;
      } catch (const UnsupportedFeature& error) {
        EXPECT_TRUE(image.name.starts_with(past_limits) || image.needs.specialized_values)
            << error.what();
      }
    }
  });
}

TEST(Ptx, EveryKernelAssembles) { expect_to_assemble(&KernelImage::ir); }
TEST(Ptx, SomeCheckedKernelsAssemble) { expect_to_assemble(&KernelImage::checked_ir, 8); }

TEST(Ptx, EveryCheckedKernelAssembles) {
  if (is_short_run()) GTEST_SKIP() << "it is slow; scripts/test --all runs it";
  expect_to_assemble(&KernelImage::checked_ir);
}

}  // namespace
}  // namespace kiln::testing
