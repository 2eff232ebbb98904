#include "passes/runner.hpp"
#include <gmock/gmock.h>
#include "ir/text.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::passes {
namespace {

constexpr Property no_fences{
    "no fences", [](const ir::Module&, const ir::Function&, const ir::Instruction& each) {
      return each.op == ir::Op::fence;
    }};
constexpr Property blessed{"blessed"};

void remove_fences(ir::Module& module) { module = ir::parse("entry function @k() { ret }"); }
void add_fence(ir::Module& module) {
  module = ir::parse("entry function @k() { fence\n fence\n ret }");
}
void add_fence_openly(ir::Module& module) { add_fence(module); }
void drop_terminator(ir::Module& module) { module.functions[module.entry].body.pop_back(); }
void forget_fences(ir::Module& /*module*/) {}
void need_no_fences(ir::Module& /*module*/) {}
void need_blessing(ir::Module& /*module*/) {}
void come_early(ir::Module& /*module*/) {}
int give_back(ir::Module& /*module*/, int number) { return number; }
bool tell(ir::Module& /*module*/, bool changed) { return changed; }

}  // namespace

KILN_PASS(remove_fences, .leaves = {no_fences});
KILN_PASS(add_fence);
KILN_PASS(add_fence_openly, .undoes = {no_fences});
KILN_PASS(drop_terminator);
KILN_PASS(forget_fences, .leaves = {no_fences});
KILN_PASS(need_no_fences, .expects = {no_fences});
KILN_PASS(need_blessing, .expects = {blessed});
KILN_PASS(come_early, .precedes = {no_fences});
KILN_PASS(give_back);
KILN_PASS(tell);

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class RunnerTest : public ::testing::Test {
 protected:
  template <auto pass>
  void expect_refused(const char* message) {
    EXPECT_THAT([&] { runner.run<pass>(); }, ThrowsMessage<InternalError>(HasSubstr(message)));
  }

  testing::ScopedVariable validates{"KILN_VALIDATE", "1"};
  ir::Module module = ir::parse("entry function @k() { fence\n ret }");
  std::vector<std::string> reports;
  Runner runner{module, [this](const Report& report) {
                  EXPECT_GE(report.seconds, 0);
                  reports.push_back(format("{} {}", report.pass, report.module.size()));
                }};
};

TEST_F(RunnerTest, ReportsEachPassInOrderWithWhatItLeft) {
  runner.run<add_fence>();
  runner.run<remove_fences>();
  EXPECT_EQ(runner.run<give_back>(7), 7);
  EXPECT_THAT(reports, ElementsAre("add_fence 3", "remove_fences 1", "give_back 1"));
  EXPECT_EQ(describe({"simplify", 0.000012, module}),
            "simplify took 0.012 ms, and left 1 instructions");
}

TEST_F(RunnerTest, ChecksWhatAPassExpectsBeforeItRuns) {
  expect_refused<need_no_fences>(
      "need_no_fences expects 'no fences': see the `fence` in function 'k'");
  EXPECT_TRUE(reports.empty());
  runner.run<remove_fences>();
  EXPECT_NO_THROW(runner.run<need_no_fences>());
}

TEST_F(RunnerTest, APropertyThatTheIrDoesNotShowMustBeEstablished) {
  expect_refused<need_blessing>("need_blessing must come after a pass that leaves 'blessed'");
  runner.establish("the test", {blessed});
  EXPECT_NO_THROW(runner.run<need_blessing>());
}

TEST_F(RunnerTest, RefusesAPassThatComesTooLate) {
  runner.run<come_early>();
  runner.run<remove_fences>();
  expect_refused<come_early>("come_early must come before the pass that leaves 'no fences'");
}

TEST_F(RunnerTest, ChecksWhatAPassLeaves) {
  expect_refused<forget_fences>("forget_fences did not leave 'no fences'");
}

TEST_F(RunnerTest, BlamesALaterPassThatUndoesAProperty) {
  runner.run<remove_fences>();
  expect_refused<add_fence>("add_fence undid 'no fences'");
}

TEST_F(RunnerTest, LetsAPassUndoWhatItsContractSays) {
  runner.run<remove_fences>();
  EXPECT_NO_THROW(runner.run<add_fence_openly>());
  expect_refused<need_no_fences>("need_no_fences expects 'no fences'");
}

TEST_F(RunnerTest, BlamesThePassThatLeavesInvalidIrAfterReportingIt) {
  expect_refused<drop_terminator>("drop_terminator left invalid IR: in function 'k'");
  EXPECT_THAT(reports, ElementsAre("drop_terminator 1"));
}

TEST_F(RunnerTest, LooksAtTheIrOnlyIfAsked) {
  const testing::ScopedVariable unset("KILN_VALIDATE", nullptr);
  Runner trusting(module);
  EXPECT_NO_THROW(trusting.run<forget_fences>());
  EXPECT_NO_THROW(trusting.run<drop_terminator>());
  EXPECT_THROW(trusting.run<come_early>(), InternalError);
}

TEST_F(RunnerTest, AnAttemptCountsOnlyOnceItIsAdopted) {
  ir::Module copy = module;
  Runner attempt(copy, runner);
  attempt.run<remove_fences>();
  EXPECT_EQ(module.size(), 2U);
  EXPECT_NO_THROW(runner.run<come_early>());
  runner.adopt(attempt);
  EXPECT_EQ(module.size(), 1U);
  expect_refused<come_early>("come_early must come before");
}

TEST_F(RunnerTest, StaysCleanUntilAPassTellsOfAChange) {
  runner.mark_clean();
  runner.run<tell>(false);
  EXPECT_TRUE(runner.is_clean());
  runner.run<tell>(true);
  EXPECT_FALSE(runner.is_clean());
}

}  // namespace
}  // namespace kiln::passes
