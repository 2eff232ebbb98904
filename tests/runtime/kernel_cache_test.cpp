// Loaded kernels, and which launches share compiled code, as the log tells it.
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class LoadedKernels : public OnEachBackend {
 protected:
  void listen_to(LogTopic topic, const AcceleratorOptions& options = {}) {
    const auto keep = [this](LogTopic, std::string_view message) {
      messages.emplace_back(message);
    };
    gpu = Context({.log = keep, .log_topics = std::vector{topic}, .log_pass = only_pass})
              .create_accelerator(gpu.backend(), options);
  }

  /// `debug` compiles nothing, so it has one variant of each kernel.
  std::size_t variants(std::size_t count) const { return GetParam() == Backend::debug ? 1 : count; }

  std::vector<std::string> messages;
  std::optional<std::string> only_pass;
};
KILN_ON_EACH_BACKEND(LoadedKernels);

void multiply(Index1D i, View<const int> in, View<int> out, Specialized<int> factor, int offset) {
  out[i] = in[i] * factor + offset;
}

TEST_P(LoadedKernels, AreCompiledOnceForEachSpecialization) {
  listen_to(LogTopic::code);
  auto a = gpu.upload({1, 2});
  auto b = gpu.allocate<int>(2);
  const auto kernel = gpu.load<multiply>();
  kernel(2, a, b, 2, 0);
  kernel(2, b, a, 2, 1);
  gpu.launch<multiply>(2, a, b, 2, 5);
  EXPECT_EQ(messages.size(), 1);
  kernel(2, b, a, 3, 0);
  EXPECT_EQ(messages.size(), variants(2));
  kernel(2, a, a, 3, 0);
  EXPECT_EQ(messages.size(), variants(3));
  EXPECT_THAT(a.download(), ElementsAre(135, 207));
}

TEST_P(LoadedKernels, IgnoreThePaddingOfSpecializedValues) {
  struct Padded {
    char small;
    int large;
  };
  listen_to(LogTopic::code);
  auto out = gpu.allocate<int>(1);
  for (const int filler : {0, 0xFF}) {
    Padded padded;
    std::memset(&padded, filler, sizeof padded);
    padded.small = 2;
    padded.large = 40;
    gpu.launch(1, [view = out.view(), known = Specialized(padded)](Index1D) {
      view[0] += known->small + known->large;
    });
  }
  EXPECT_EQ(messages.size(), 1);
  EXPECT_THAT(out.download(), ElementsAre(84));
}

TEST_P(LoadedKernels, ShowTheirCodeWithoutALaunch) {
  auto values = gpu.upload({1});
  const auto kernel = gpu.load<multiply>();
  EXPECT_THAT(kernel.source(), Not(IsEmpty()));
  if (GetParam() != Backend::debug) {
    EXPECT_THAT(kernel.source(1, values, values, 12345, 0), HasSubstr("12345"));
    EXPECT_THAT(kernel.source(), Not(HasSubstr("12345")));
  }
  EXPECT_THAT(values.download(), ElementsAre(1));
}

TEST_P(LoadedKernels, ShowTheCodeOfTheLatestLaunch) {
  auto values = gpu.upload({1});
  const auto kernel = gpu.load<multiply>();
  kernel(1, values, values, 3, 0);
  kernel(1, values, values, 5, 0);
  EXPECT_EQ(kernel.source(), kernel.source(1, values, values, 5, 0));
}

TEST_P(LoadedKernels, KeepTheirCallableAndOutliveTheirAccelerator) {
  auto values = gpu.upload({1, 2});
  const auto kernel = gpu.load([step = 10](auto i, auto out) { out[i] += step; });
  gpu = context.create_accelerator(GetParam());
  kernel(2, values);
  EXPECT_THAT(values.download(), ElementsAre(11, 12));
}

TEST_P(LoadedKernels, LogTheirSizesAndBindings) {
  listen_to(LogTopic::launch);
  auto values = gpu.allocate<int>(10);
  gpu.launch<multiply>(7, values, values.view().subview(3), 0, 0);
  EXPECT_THAT(messages, ElementsAre(AllOf(HasSubstr("multiply"), HasSubstr("extent 7"),
                                          HasSubstr("40 bytes, from byte 12"))));
}

TEST_P(LoadedKernels, LogBothCompileTimes) {
  listen_to(LogTopic::compile);
  auto values = gpu.allocate<int>(1);
  gpu.launch<multiply>(1, values, values, 0, 0);
  EXPECT_THAT(messages, Contains(AllOf(HasSubstr("from IR"), HasSubstr(" ms"))));
  EXPECT_THAT(messages, Contains(AllOf(HasSubstr("driver"), HasSubstr(" ms"))));
}

TEST_P(LoadedKernels, LogTheirPassesAndTheIrAfterOne) {
  if (GetParam() == Backend::debug) GTEST_SKIP() << "debug runs no passes";
  const auto logged = [&](LogTopic topic) {
    listen_to(topic);
    auto values = gpu.allocate<int>(1);
    messages.clear();
    gpu.launch<multiply>(1, values, values, 77, 0);
    return messages;
  };
  EXPECT_THAT(logged(LogTopic::passes),
              Contains(AllOf(HasSubstr("lower_traps took "), HasSubstr(" ms"))));
  only_pass = "lower_traps";
  EXPECT_THAT(logged(LogTopic::ir),
              Contains(AllOf(HasSubstr("after lower_traps:"), HasSubstr("i32 77"))));
  EXPECT_THAT(messages, ::testing::Each(HasSubstr("after lower_traps:")));
  only_pass = "lower_traspp";
  EXPECT_THAT(logged(LogTopic::ir), ElementsAre(HasSubstr("no pass named 'lower_traspp'")));
}

TEST_P(LoadedKernels, FallBackToGeneralVariants) {
  listen_to(LogTopic::code, {.max_variants = 1});
  auto in = gpu.upload({1, 2, 3, 4, 5, 6, 7, 8});  // Whole vectors, so that it counts as aligned.
  auto out = gpu.allocate<int>(4);
  for (int factor = 0; factor < 50; ++factor) gpu.launch<multiply>(4, in, out, factor, 1);
  EXPECT_THAT(out.download(), ElementsAre(50, 99, 148, 197));
  EXPECT_EQ(messages.size(), variants(2));

  // The most general one takes any alignment too.
  for (const int start : {1, 2}) gpu.launch<multiply>(3, in.view().subview(start), out, start, 0);
  EXPECT_THAT(out.download(), ElementsAre(6, 8, 10, 197));
  gpu.launch<multiply>(4, in, out, 0, 7);
  EXPECT_EQ(messages.size(), variants(3));
  gpu.launch<multiply>(2, out, out.view().subview(2), 3, 0);
  EXPECT_THAT(out.download(), ElementsAre(7, 7, 21, 21));
}

TEST_P(LoadedKernels, ShareVariantsAmongSizesOfSharedMemory) {
  KILN_NEEDS(Feature::shared_memory);
  listen_to(LogTopic::code, {.max_variants = 1});
  auto sum = gpu.allocate<int>(1);
  const auto add_size = [](View<int> to) {
    const View<int> tile = dynamic_shared<int>();
    tile[tile.size() - 1 - group::index().x] = static_cast<int>(tile.size());
    to[0] += tile[tile.size() - 1];
  };
  for (int size = 1; size <= 100; ++size) gpu.launch(Groups{1, 1, 4 * size}, add_size, sum);
  EXPECT_THAT(sum.download(), ElementsAre(5050));
  if (GetParam() != Backend::debug) EXPECT_EQ(messages.size(), 3);
}

TEST_P(LoadedKernels, RefuseABoundThatIsNoCount) {
  EXPECT_THAT([&] { listen_to(LogTopic::code, {.max_variants = -1}); },
              throws<InvalidArgument>("max_variants", "-1"));
  const ScopedVariable wrong("KILN_MAX_VARIANTS", "12x");
  EXPECT_THAT([&] { listen_to(LogTopic::code); }, throws<InvalidArgument>("KILN_MAX_VARIANTS"));
}

TEST_P(LoadedKernels, AreWarmedUpWithoutALaunch) {
  listen_to(LogTopic::compile);
  auto values = gpu.upload({1, 2});
  const auto kernel = gpu.load<multiply>();
  Task<> warming = kernel.warm_up(2, values, values, 3, 0);
  kernel.warm_up(2, values, values, 3, 0);
  run(std::move(warming));
  EXPECT_EQ(messages.size(), 2);
  kernel(2, values, values, 3, 1);
  EXPECT_EQ(messages.size(), 2);
  EXPECT_THAT(values.download(), ElementsAre(4, 7));
  EXPECT_THAT([&] { kernel.warm_up(-1, values, values, 3, 0); }, throws<InvalidArgument>("-1"));
}

TEST_P(LoadedKernels, MayBeLaunchedOrClosedWhileTheyWarmUp) {
  std::vector<Task<>> tasks;
  {
    Accelerator other = context.create_accelerator(GetParam());
    auto values = other.upload({1, 2});
    const auto kernel = other.load<multiply>();
    for (const int factor : {2, 3, 4})
      tasks.push_back(kernel.warm_up(2, values, values, factor, 0));
    kernel(2, values, values, 2, 0);
    EXPECT_THAT(values.download(), ElementsAre(2, 4));
  }
  for (Task<>& task : tasks) run(std::move(task));
}

}  // namespace
}  // namespace kiln::testing
