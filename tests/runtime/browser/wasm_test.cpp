// The wasm back end's memory and workers, with the browser made to refuse or to end them.
#include <vector>

#include "runtime/streams/stream.hpp"
#include "support/backends.hpp"
#include "targets/wasm/pipeline.hpp"

extern "C" {
int kiln_test_live_workers();
void kiln_test_end_worker(int number, int after_milliseconds);
void kiln_test_break_workers(int how);
void kiln_test_refuse_growth(bool refuses);
int kiln_test_count_ticks();
}

namespace kiln::testing {
namespace {

using ::testing::Each;

enum Breakage : std::uint8_t { none, constructor_throws, script_is_missing, script_throws };

constexpr std::int64_t mebibyte = 1 << 20;

void increment(Index1D i, View<int> values) { ++values[i]; }

/// Runs until the flag is set, which nothing does.
void spin(Index1D /*i*/, View<int> flag) {
  const volatile int& is_set = flag[0];
  while (is_set == 0) atomic::add(flag[1], 1);
}

class Workers : public ::testing::TestWithParam<Backend> {
 protected:
  ~Workers() override {
    kiln_test_break_workers(none);
    kiln_test_refuse_growth(false);
  }

  Accelerator open() const { return context.create_accelerator(Backend::wasm); }

  static void expect_to_work(Accelerator accelerator) {
    auto values = accelerator.allocate<int>(mebibyte);
    accelerator.launch<increment>(mebibyte, values);
    EXPECT_THAT(values.download(), Each(1));
  }

  Context context{{.wasm_workers = 3}};
  Accelerator gpu = open();
  int workers = gpu.device().properties().compute_units;
};
using WasmMemory = Workers;

INSTANTIATE_TEST_SUITE_P(, Workers, ::testing::Values(Backend::wasm),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, WasmMemory, ::testing::Values(Backend::wasm),
                         ::testing::PrintToStringParamName());

TEST_P(Workers, StartWhenNeededAndEndWithTheirAccelerator) {
  const int before = kiln_test_live_workers();
  std::vector<Accelerator> unused;
  while (unused.size() < 300) unused.push_back(open());
  unused[0].synchronize();
  EXPECT_EQ(kiln_test_live_workers(), before);
  {
    Accelerator used = open();
    auto values = used.allocate<int>(mebibyte);
    used.launch<increment>(100, values);
    EXPECT_EQ(kiln_test_live_workers(), before + 1);
    used.launch<increment>(mebibyte, values);
    EXPECT_EQ(kiln_test_live_workers(), before + workers);
  }
  EXPECT_EQ(kiln_test_live_workers(), before);
}

// A browser has addresses for only about a hundred memories at once.
TEST_P(WasmMemory, GoesBackWithItsAccelerator) {
  for (int round = 0; round < 300; ++round) {
    Accelerator brief = open();
    EXPECT_NO_THROW((void)brief.allocate_for_overwrite<int>(1));
  }
}

TEST_P(Workers, AllTakePartInALaunch) {
  auto arrivals = gpu.allocate<int>(1);
  const auto meet = [](Index1D /*i*/, View<int> count, int expected) {
    atomic::add(count[0], 1);
    while (atomic::add(count[0], 0) < expected) {
    }
  };
  gpu.launch(workers, meet, arrivals, workers);
  EXPECT_THAT(arrivals.download(), Each(workers));
}

TEST_P(Workers, ComeInANumberThatIsChecked) {
  EXPECT_THAT([] { Context({.wasm_workers = 0}); }, throws<InvalidArgument>("wasm_workers is 0"));
}

TEST_P(Workers, ThatDieAreAnErrorAndThePageGoesOnMeanwhile) {
  for (int victim = 0; victim < workers; victim += 2) {
    Accelerator doomed = open();
    auto flag = doomed.allocate<int>(2);
    doomed.synchronize();
    doomed.launch<spin>(100, flag);
    const Event end = doomed.record_event();
    kiln_test_end_worker(victim, 1500);
    const int ticks = kiln_test_count_ticks();
    EXPECT_THAT([&] { end.wait(); }, throws<DeviceLost>("a worker d", "new accelerator"));
    EXPECT_GT(kiln_test_count_ticks(), ticks);
    EXPECT_THROW((void)flag.download(), DeviceLost);
    EXPECT_THROW(doomed.launch<increment>(2, flag), DeviceLost);
  }
  expect_to_work(std::move(gpu));
}

TEST_P(Workers, ThatCannotStartAreAnError) {
  for (const Breakage how : {constructor_throws, script_is_missing, script_throws}) {
    kiln_test_break_workers(how);
    EXPECT_THAT([&] { expect_to_work(open()); }, throws<DeviceLost>("worker"));
  }
  kiln_test_break_workers(none);
  expect_to_work(open());
}

TEST_P(Workers, StopAtAnAccessOutsideTheirMemory) {
  auto values = gpu.upload({1 << 28});
  gpu.launch(1, [](Index1D i, View<int> view) { view.data()[view[i]] = 1; }, values);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<DeviceLost>("out of bounds", "checked mode"));
}

TEST_P(Workers, OutliveAModuleThatTheBrowserRefuses) {
  runtime::Engine& engine = *detail::handle_of(gpu).get().device().engine;
  for (const auto& [kind, count] : {std::pair("param", 1'001), std::pair("local", 50'001)}) {
    std::string source = std::string(R"((module (func $run (export "run") ()") + kind;
    // Alternating types keep the binary as long as it would be if it used them.
    for (int index = 0; index < count; ++index) source += index % 2 == 0 ? " i32" : " f32";
    const wasm::Code code{{"broken", source + ") (return)))"}, {}};
    EXPECT_THAT([&] { engine.load(code, ""); }, throws<DeviceError>("'broken'", "CompileError"));
  }
  expect_to_work(std::move(gpu));
}

TEST_P(WasmMemory, ThatCannotGrowLosesNothing) {
  auto values = gpu.upload(std::vector(100, 1));
  kiln_test_refuse_growth(true);
  EXPECT_THAT([&] { (void)gpu.allocate<char>(64 * mebibyte); },
              throws<OutOfMemory>("67108864 bytes", "refused"));
  gpu.launch<increment>(100, values);
  EXPECT_THAT(values.download(), Each(2));
  kiln_test_refuse_growth(false);
  expect_to_work(std::move(gpu));
}

TEST_P(WasmMemory, ReachesFourGibibytesAndIsUsedAgain) {
  for (const int parts : {3, 4}) {
    std::vector<Buffer<char>> filler;
    filler.reserve(parts);
    for (int part = 0; part < parts; ++part)
      filler.push_back(gpu.allocate_for_overwrite<char>(3900 * mebibyte / parts));
    EXPECT_THAT([&] { (void)gpu.allocate<char>(200 * mebibyte); }, throws<OutOfMemory>("4 GiB"));

    auto high = gpu.allocate<int>(mebibyte);
    auto copy = gpu.upload(std::vector<int>(mebibyte, 5));
    gpu.launch<increment>(mebibyte, high);
    gpu.launch(
        mebibyte, [](Index1D i, View<int> to, View<int> from) { to[i] += from[i]; }, copy, high);
    EXPECT_THAT(copy.download(), Each(6));
  }
}

TEST_P(WasmMemory, RefusesLocalVariablesThatDoNotFit) {
  auto values = gpu.upload(std::vector(3, 7));
  const auto launch = [&] {
    gpu.launch(
        3,
        [](Index1D i, View<int> view) {
          volatile int large[16 * mebibyte];  // NOLINT(*-avoid-c-arrays)
          large[view[i]] = i;
          view[i] = large[7];
        },
        values);
  };
  kiln_test_refuse_growth(true);
  EXPECT_THAT(launch, throws<OutOfMemory>("67108864 bytes of local variables"));
  kiln_test_refuse_growth(false);
  launch();
  EXPECT_EQ(values.download(), (std::vector{0, 1, 2}));
}

}  // namespace
}  // namespace kiln::testing
