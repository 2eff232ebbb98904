#include <algorithm>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Contexts : public ::testing::Test {
  ScopedVariable no_backend_{"KILN_BACKEND", nullptr};
  ScopedVariable no_log_{"KILN_LOG", nullptr};
};

TEST_F(Contexts, ListDevicesBestFirstAndOpenEach) {
  const Context context;
  const auto& devices = context.devices();
  EXPECT_TRUE(std::ranges::is_sorted(
      devices, {}, [](const Device& device) { return device.properties().kind; }));
  EXPECT_EQ(devices.back().backend(), Backend::debug);
  EXPECT_EQ(context.create_accelerator().device(), devices.front());
  for (const Device& device : devices) {
    EXPECT_EQ(context.create_accelerator(device).device(), device);
    EXPECT_GT(device.properties().memory_bytes, 0);
  }
}

TEST_F(Contexts, DescribeADeviceInOneLine) {
  const Device device(Backend::cuda, 1,
                      {.name = "Big",
                       .architecture = "sm_90",
                       .driver = "CUDA 13.0",
                       .memory_bytes = 3 << 29,
                       .compute_units = 132});
  std::ostringstream out;
  out << device;
  EXPECT_EQ(out.str(), "cuda:1 Big (GPU, sm_90, 132 compute units, 1.5 GiB, CUDA 13.0)");
}

TEST_F(Contexts, RefuseADeviceThatIsNotListed) {
  const Device device(Backend::debug, 5, {"made up"});
  EXPECT_THAT([&] { return Context().create_accelerator(device); },
              throws<InvalidArgument>("debug:5"));
}

TEST_F(Contexts, FollowTheEnvironmentUnlessCodeChooses) {
  {
    const ScopedVariable backend("KILN_BACKEND", "debug");
    EXPECT_EQ(Context().create_accelerator().backend(), Backend::debug);
  }
  const ScopedVariable backend("KILN_BACKEND", "wasm");
  EXPECT_THAT([] { return Context().create_accelerator(); }, throws<BackendUnavailable>("wasm"));
  EXPECT_EQ(Context({.backend = Backend::debug}).create_accelerator().backend(), Backend::debug);
  EXPECT_EQ(Context().create_accelerator(Backend::debug).backend(), Backend::debug);
}

TEST_F(Contexts, RefuseVariablesThatMeanNothing) {
  const auto open_with = [](const char* variable, const char* value) {
    return [=] {
      const ScopedVariable setting(variable, value);
      return Context().create_accelerator();
    };
  };
  EXPECT_THAT(open_with("KILN_BACKEND", "metal"),
              throws<BackendUnavailable>("'metal'", "cuda, opencl"));
  EXPECT_THAT(open_with("KILN_LOG", "code,noise"), throws<InvalidArgument>("KILN_LOG", "'noise'"));
  EXPECT_THAT(open_with("KILN_CHECK", "maybe"), throws<InvalidArgument>("KILN_CHECK", "'maybe'"));
  EXPECT_THAT(open_with("KILN_DOUBLES", "pair"), throws<InvalidArgument>("'pair'", "float_pair"));
  EXPECT_THAT(open_with("KILN_FAST_MATH", "yes"),
              throws<InvalidArgument>("KILN_FAST_MATH", "'yes'"));
}

TEST_F(Contexts, KeepReproducibleMathsApartFromLooserKinds) {
  const auto open = [](const AcceleratorOptions& options) {
    return [=] { return Context().create_accelerator(Backend::debug, options); };
  };
  EXPECT_THAT(open({.fast_math = true, .reproducible_math = true}),
              throws<InvalidArgument>("reproducible_math", "fast_math"));
  EXPECT_THAT(open({.reproducible_math = true, .doubles = DoubleMode::float_pair}),
              throws<InvalidArgument>("reproducible_math", "not exact"));

  const ScopedVariable fast("KILN_FAST_MATH", "1");
  const ScopedVariable doubles("KILN_DOUBLES", "plain_float");
  EXPECT_NO_THROW(open({.reproducible_math = true})());
  const ScopedVariable reproducible("KILN_REPRODUCIBLE_MATH", "1");
  EXPECT_THAT(open({}), throws<InvalidArgument>("KILN_REPRODUCIBLE_MATH", "KILN_FAST_MATH"));
  EXPECT_NO_THROW(open({.reproducible_math = false})());
}

TEST_F(Contexts, FindEachBackEndByItsName) {
  for (const Backend backend : tested_backends) EXPECT_EQ(backend_named(name(backend)), backend);
  EXPECT_EQ(backend_named("CUDA"), std::nullopt);
  EXPECT_EQ(backend_named(""), std::nullopt);
}

TEST_F(Contexts, WorkWithoutTheCpuModule) {
  const Context context({.cpu_module = "/no/such/libkiln_cpu.so"});
  EXPECT_THAT(context.create_accelerator(Backend::cpu).device().properties().driver,
              StartsWith("kiln"));

  std::string log;
  const ScopedVariable module("KILN_CPU_MODULE", "/nor/this.so");
  Accelerator cpu = Context({.log = [&](LogTopic, std::string_view text) {
                      log += text;
                    }}).create_accelerator(Backend::cpu);
  EXPECT_THAT(log, HasSubstr("/nor/this.so"));
  auto squares = cpu.allocate<int>(3);
  cpu.launch(3, [out = squares.view()](Index1D i) { out[i] = i * i; });
  EXPECT_EQ(squares.download(), (std::vector{0, 1, 4}));
}

TEST_F(Contexts, AskOnlyTheBackEndThatIsNamed) {
  std::vector<std::string> messages;
  const Context context(
      {.log = [&](LogTopic, std::string_view text) { messages.emplace_back(text); }});
  static_cast<void>(context.create_accelerator(Backend::debug));
  EXPECT_THAT(messages, AllOf(Contains(StartsWith("opened")), Each(HasSubstr("debug:0"))));
}

TEST_F(Contexts, LogTheChosenTopicsToStandardError) {
  const auto log_with = [](const char* topics) {
    const ScopedVariable log("KILN_LOG", topics);
    ::testing::internal::CaptureStderr();
    Context().create_accelerator(Backend::debug).launch(3, [](Index1D) {});
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(log_with("1"), AllOf(HasSubstr("kiln devices:"), HasSubstr("kiln code:")));
  EXPECT_THAT(log_with("compile,launch"),
              AllOf(HasSubstr("kiln launch:"), Not(HasSubstr("kiln code:"))));
  EXPECT_EQ(log_with("0"), "");
  EXPECT_EQ(log_with(nullptr), "");
}

TEST_F(Contexts, SayWhenTheyWereMovedFrom) {
  Context first;
  const Context second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { first.devices(); }, throws<InvalidArgument>("moved from"));
}

}  // namespace
}  // namespace kiln::testing
