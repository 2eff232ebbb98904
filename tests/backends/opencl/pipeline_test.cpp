#include "backends/opencl/pipeline.hpp"

#include <gmock/gmock.h>

#include "backends/engine_test.hpp"
#include "ir/text.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::opencl {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::kernel_code;
using testing::kernel_module;
using ::testing::Not;
using ::testing::ThrowsMessage;

std::string source_of(ir::Module module, const Target& target = {}, std::uint32_t words = 4) {
  runtime::KernelCode code = kernel_code(std::move(module), {256, 1, 1}, words);
  return generate(code, target);
}

/// Stores to each of `count` buffers.
ir::Module with_buffers(int count) {
  std::string declarations;
  std::string body;
  for (int index = 0; index < count; ++index) {
    declarations += format("variable @b{} buffer size 0 align 4\n", index);
    body += format(R"(%at{0}: ptr = offset %arguments, i64 {1}
                      %view{0}: ptr = load %at{0} [align 8]
                      %b{0}: ptr = within @b{0} %view{0} [align 4]
                      store %b{0}, i32 1 [align 4]
                      )",
                   index, 8 * (index + 1));
  }
  return kernel_module(body + "ret", declarations);
}

ir::Module with_local_array(std::uint64_t size) {
  return kernel_module(R"(
    %at: i64 = load %data [align 8]
    %array: ptr = address @array
    %p: ptr = offset %array, %at
    store %p, i32 1 [align 4, volatile]
    ret)",
                       format("variable @array local size {} align 4", size));
}

TEST(OpenClPipeline, RestrictsAWrittenBufferOnlyIfThreadsNeverSynchronize) {
  EXPECT_THAT(source_of(kernel_module("store %data, i32 1 [align 4]\n ret")),
              AllOf(HasSubstr("kernel void"), HasSubstr("FP_CONTRACT OFF"),
                    HasSubstr("global uchar* restrict"), Not(HasSubstr("cl_khr_fp64"))));
  EXPECT_THAT(source_of(kernel_module("store %data, i32 1 [align 4]\n fence [sequential]\n ret")),
              Not(HasSubstr("restrict")));
}

TEST(OpenClPipeline, TakesAsManyBuffersAsTheParametersHold) {
  EXPECT_THAT(source_of(with_buffers(2)), HasSubstr("Arguments arguments"));
  EXPECT_THAT(source_of(with_buffers(126), {}, 200), HasSubstr("restrict arguments"));
  EXPECT_THAT([] { source_of(with_buffers(127), {}, 200); },
              ThrowsMessage<UnsupportedFeature>(
                  AllOf(HasSubstr("127 different buffers"), HasSubstr("at most 126"))));
}

TEST(OpenClPipeline, FitsAGroupsLocalsOnACpusStack) {
  runtime::KernelCode code = kernel_code(with_local_array(100'000));
  generate(code, {.is_cpu = true});
  EXPECT_THAT(code.group, ElementsAre(8, 1, 1));
  EXPECT_THAT([] { source_of(with_local_array(5'000'000), {.is_cpu = true}); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("5000000 bytes of local variables")));
}

using testing::EngineTest;

TEST_P(EngineTest, AFailedBuildOfOpenClQuotesTheCompiler) {
  if (GetParam() != Backend::opencl) GTEST_SKIP() << "this is about opencl";
  runtime::KernelCode code = kernel_code(kernel_module("ret"));
  const std::string source = engine().generate(code) + "no_such_type x;";
  EXPECT_THAT([&] { engine().load(code, source); },
              ThrowsMessage<DeviceError>(AllOf(HasSubstr("'test'"), HasSubstr("no_such_type"))));
}

TEST(OpenClLayout, ALocalThatOnlyACalleeTouchesStillLivesInItsCaller) {
  std::string filler;  // Too much to inline.
  for (int index = 0; index < 200; ++index) filler += "store %p, i32 1 [align 4, volatile]\n";
  const std::string source = source_of(
      kernel_module("%own: ptr = address @own\ncall @touch %own\ncall @touch %own\nret",
                    "variable @own local size 4 align 4\nnoinline function @touch(%p: ptr) {\n" +
                        filler + "ret\n}"));
  EXPECT_THAT(source.substr(source.find("kernel void")),
              HasSubstr("_own[4] __attribute__((aligned(16)))"));
}

}  // namespace
}  // namespace kiln::opencl
