#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "support/backends.hpp"

namespace {

using kiln::Index1D;
using kiln::View;
using kiln::testing::throws;
using testing::ElementsAre;

using Mirrors = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(Mirrors);

struct Term {
  virtual ~Term() = default;
  virtual int at(int x) const = 0;
};
struct Scaled final : Term {
  explicit Scaled(int factor) : factor(factor) {}
  int at(int x) const override { return factor * x; }
  int factor;
};
struct Sum final : Term {
  int at(int x) const override {
    int sum = 0;
    // NOLINTNEXTLINE(performance-for-range-copy): kernels may copy them.
    for (std::shared_ptr<Term> part : parts) sum += part->at(x);
    return sum;
  }
  std::vector<std::shared_ptr<Term>> parts;
};

Sum make_sum() {
  auto inner = std::make_shared<Sum>();
  inner->parts = {std::make_shared<Scaled>(1), std::make_shared<Scaled>(10)};
  Sum sum;
  sum.parts = {inner, std::make_shared<Scaled>(100), inner};
  return sum;
}

void evaluate(Index1D i, const Sum& sum, View<int> out) { out[i] = sum.at(i); }

TEST_P(Mirrors, KeepTheirPointersAndVirtualFunctionsThroughEdits) {
  auto out = gpu.allocate<int>(3);
  kiln::Mirror<Sum> sum = gpu.mirror(make_sum);
  gpu.launch<evaluate>(3, sum, out);
  EXPECT_THAT(out.download(), ElementsAre(0, 122, 244));
  sum.edit([](Sum& each) {
    for (int k = 0; k < 300; ++k) each.parts.push_back(std::make_shared<Scaled>(10));
  });
  gpu.launch<evaluate>(3, sum, out);
  EXPECT_THAT(out.download(), ElementsAre(0, 3122, 6244));
  EXPECT_EQ(sum.download().parts[0].use_count(), 2);
}

struct Labelled {
  virtual ~Labelled() = default;
  int label = 0;
};
struct Fixed final : Labelled, Term {
  int at(int /*x*/) const override { return label; }
};

TEST_P(Mirrors, TellWhatTheirObjectsAre) {
  const auto sum = gpu.mirror([] {
    Sum made = make_sum();
    made.parts[2] = std::make_shared<Fixed>();
    return made;
  });
  auto out = gpu.allocate<int>(3);
  gpu.launch(3, [sum = sum.view(), out = out.view()](Index1D i) {
    const Term& part = *sum->parts[i];
    out[i] = (typeid(part) == typeid(Scaled) ? 1 : 0) + (typeid(Sum) != typeid(part) ? 10 : 0) +
             (dynamic_cast<const void*>(&part) == &part ? 100 : 0);
  });
  EXPECT_THAT(out.download(), ElementsAre(100, 111, 10));
}

TEST_P(Mirrors, RefuseToFollowAPointerThatLeaves) {
  if (GetParam() == kiln::Backend::debug) GTEST_SKIP() << "debug shares the host's memory";
  Sum original = make_sum();
  auto out = gpu.allocate<int>(3);
  const auto copy_shallowly = [&] {
    gpu.launch<evaluate>(3, gpu.mirror([&] { return original; }), out);
    gpu.synchronize();
  };
  EXPECT_THAT(copy_shallowly, throws<kiln::Error>("outside"));
}

using Rows = std::vector<std::vector<int>>;

TEST_P(Mirrors, BringBackWhatKernelsWrote) {
  auto rows = gpu.mirror([] { return Rows{{1}, {}, {2, 3}}; });
  const auto steps = gpu.mirror([] { return std::vector{10, 20, 30}; });
  const auto step = [&] {
    gpu.launch(3, [rows = rows.view(), steps = steps.view()](Index1D i) {
      for (int& value : (*rows)[i]) value += (*steps)[i];
    });
  };
  step();
  rows.edit([](Rows& each) { each[1].push_back(each[0][0]); });
  step();
  EXPECT_EQ(rows.download(), (Rows{{21}, {31}, {62, 63}}));
}

struct Rule {
  std::string name;
  std::function<int(int)> apply;
};

TEST_P(Mirrors, HoldStringsAndFunctions) {
  const auto rules = gpu.mirror([] {
    return std::vector<Rule>{
        {"short", [](int x) { return -x; }},
        {std::string(40, 'x'), [table = std::vector(50, 7)](int x) { return table[x]; }}};
  });
  auto out = gpu.allocate<int>(2);
  gpu.launch(2, [rules = rules.view(), out = out.view()](Index1D i) {
    const Rule& rule = (*rules)[i];
    out[i] = rule.apply(static_cast<int>(rule.name.size())) * 1000 + rule.name.back();
  });
  EXPECT_THAT(out.download(), ElementsAre(-5000 + 't', 7000 + 'x'));
}

TEST_P(Mirrors, LeaveValidWhatOutlivesThem) {
  std::shared_ptr<Term> survivor;
  std::ignore = gpu.mirror([&] {
    Sum sum = make_sum();
    survivor = sum.parts[0];
    return sum;
  });
  const auto later = gpu.mirror([] { return std::vector(1000, -1); });
  EXPECT_EQ(survivor->at(2), 22);
}

TEST_P(Mirrors, PassOnWhatTheBuilderThrows) {
  const auto fail = []() -> Rows { throw std::runtime_error(std::string(100, 'e')); };
  EXPECT_THAT([&] { std::ignore = gpu.mirror(fail); }, throws<std::runtime_error>("eeee"));
}

TEST_P(Mirrors, AreNoLargerThanTheirCapacity) {
  const auto large = [] { return std::vector<char>(8 << 20, 1); };
  EXPECT_THAT([&] { std::ignore = gpu.mirror(large, {.capacity = 1 << 20}); },
              throws<kiln::OutOfMemory>("capacity"));
}

void add(Index1D i, const int* x, int* y) { y[i] += x[i]; }

using PointerParameters = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(PointerParameters);

TEST_P(PointerParameters, TakeBuffersAndViews) {
  const auto x = gpu.upload(std::vector{1, 2, 3});
  auto y = gpu.upload(std::vector{10, 20, 30});
  gpu.launch<add>(2, x.view().subview(1, 2), y);
  EXPECT_THAT(y.download(), ElementsAre(12, 23, 30));
}

}  // namespace
