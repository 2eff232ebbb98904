#include "backends/engine_test.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <numeric>
#include <span>

#include "backends/wasm/node.hpp"
#include "ir/text.hpp"
#include "kiln/error.hpp"
#include "os/process.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/drivers.hpp"
#include "support/format.hpp"
#include "support/ptxas.hpp"
#include "targets/common/threads.hpp"
#include "targets/cuda/pipeline.hpp"

namespace kiln::testing {

ir::Module kernel_module(std::string_view body, std::string_view declarations) {
  return ir::parse(format(R"(
    variable @arguments arguments size 8 align 8
    variable @data buffer size 0 align 256
    {}
    entry function @test() {{
      %arguments: ptr = address @arguments
      %data_pointer: ptr = load %arguments [align 8]
      %data: ptr = within @data %data_pointer [align 256]
      {}
    }})",
                          declarations, body));
}

TestKernel::TestKernel(ir::Module its_module, const targets::GroupShape& its_group,
                       std::uint32_t argument_words)
    : Kernel{.name = "test",
             .header_offset = kiln::header_offset(8 * argument_words),
             .group = its_group},
      module(std::move(its_module)) {
  module.variables[module.find_variable(ir::Space::arguments)].size =
      header_offset + sizeof(LaunchHeader);
}

runtime::SharedCode TestKernel::generated_by(const runtime::Engine& engine,
                                             runtime::Quirks quirks) const {
  ir::Module copy = module;
  passes::Runner runner(copy);
  return engine.generate({runner, *this, quirks});
}

namespace {

std::string cpu_module() {
  return os::environment_variable("KILN_CPU_MODULE").value_or(CPU_MODULE);
}

std::unique_ptr<runtime::Engine> open(Backend backend, runtime::Quirks& quirks) {
  if (backend == Backend::wasm) return make_node_engine();
  const std::string module = cpu_module();
  const auto driver = runtime::make_driver(
      backend,
      {[=] { return std::vector{module}; }, [] { return std::vector<std::string>{WGPU_LIBRARY}; }});
  const Device device = driver->devices().front();
  auto engine = driver->open(device.index());
  runtime::Examination examination(*driver, device, nullptr);
  examination.start(*engine);
  quirks = examination.verdict();
  return engine;
}

/// The CPU module is built with the tests, and CI installs what the other software needs.
bool may_be_absent(Backend backend) {
  return backend == Backend::cuda ||
         (backend != Backend::cpu && os::environment_variable("CI") != "true");
}

}  // namespace

bool lacks_cpu_module() { return !std::filesystem::exists(cpu_module()); }

void EngineTest::SetUp() {
  try {
    engine_ = open(GetParam(), quirks_);
  } catch (const BackendUnavailable& error) {
    ASSERT_TRUE(may_be_absent(GetParam())) << error.what();
    why_absent_ = error.what();
  }
}

runtime::Engine& EngineTest::engine() {
  if (engine_) return *engine_;
  [&] { GTEST_SKIP() << why_absent_; }();
  // GoogleTest ends the test at this exception, and takes it as already reported.
  throw ::testing::AssertionException({::testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

Words EngineTest::run(ir::Module module, const runtime::Extent& extent, Words data) {
  if (!engine_ && GetParam() == Backend::cuda && find_ptxas()) {
    const TestKernel code(module, targets::group_for(extent, {}), argument_words);
    const std::string ptx = code.compiled_for(cuda::Target{cuda::oldest_compute_capability}).source;
    EXPECT_EQ(ptxas_errors(ptx), "") << ptx;
  }
  TestKernel code(std::move(module), engine().group_for(extent), argument_words);
  code.rank = 3;
  const auto program = engine().load(*code.generated_by(engine(), quirks_), "");
  const auto queue = engine().create_queue();

  const std::span bytes = std::as_writable_bytes(std::span(data));
  const auto buffer = engine().allocate(bytes.size());
  const auto record = engine().allocate(sizeof fault);
  queue->write(*buffer, 0, bytes.data(), {bytes.size()});
  queue->zero(*record, 0, sizeof fault);

  const LaunchHeader header{extent, {}, record->address(), kernel_number, 0};
  Words arguments(argument_words + sizeof header / 8);
  std::iota(arguments.begin(), arguments.end(), 0);
  arguments[0] = buffer->address();
  std::memcpy(&arguments[argument_words], &header, sizeof header);
  queue->launch({*program, extent, code.group, std::as_writable_bytes(std::span(arguments)),
                 code.header_offset});

  queue->read(bytes.data(), *buffer, 0, {bytes.size()});
  queue->read(reinterpret_cast<std::byte*>(&fault), *record, 0, {sizeof fault});
  queue->wait();
  return data;
}

TEST_P(EngineTest, AFailedCompileShowsItsLogAndHarmsNoLaterKernel) {
  if (GetParam() == Backend::wasm) GTEST_SKIP() << "only a page compiles it, so a page tests it";
  if (GetParam() == Backend::cpu && lacks_cpu_module()) GTEST_SKIP() << "no text is compiled";
  const runtime::SharedCode code = TestKernel(kernel_module("ret")).generated_by(engine());
  // Mesa does not quote the word at which the syntax fails.
  const char* flaw = GetParam() == Backend::webgl ? "int x = nonsense;\n" : "nonsense x;\n";
  code->source += flaw;
  EXPECT_THAT([&] { engine().load(*code, ""); },
              ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("nonsense")));
  EXPECT_EQ(run(kernel_module("store %data, i32 7 [align 4]\nret"), {1, 1, 1}, {0}), Words{7});
}

INSTANTIATE_TEST_SUITE_P(Backends, EngineTest,
                         ::testing::Values(Backend::cuda, Backend::opencl, Backend::webgpu,
                                           Backend::webgl, Backend::cpu, Backend::wasm),
                         ::testing::PrintToStringParamName());

}  // namespace kiln::testing
