#include "passes/lower/control/switch_searches.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "passes/lower/control/switch_trees.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::size_t longest_chain = 4;
constexpr std::size_t most_regions = 256;

class SearchSwitches final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  /// For each region, the block that ends just before it. The last region's is the outermost.
  using Blocks = std::vector<const Instruction*>;

  void rewrite(const Instruction& choice) override {
    if (choice.op != Op::switch_on) return void(copy(choice));
    bind(choice.results, build.block(source.types(choice.results), [&](const Instruction& whole) {
      bind(choice, whole);
      Blocks blocks(choice.regions.size());
      emit_regions(choice, choice.regions.size(), blocks);
    }));
  }

  /// Emits the search, and then the first `count` regions.
  void emit_regions(const Instruction& choice, std::size_t count, Blocks& blocks) {
    if (count == 0) {
      std::vector<Case> cases(choice.cases.begin(), choice.cases.end());
      std::ranges::sort(cases, {}, &Case::value);
      return search(map(choice.operands[0]), cases, blocks);
    }
    build.block({}, [&](const Instruction& block) {
      blocks[count - 1] = &block;
      emit_regions(choice, count - 1, blocks);
    });
    rewrite_region(choice.regions[count - 1]);
  }

  void search(Value selector, std::span<const Case> cases, const Blocks& blocks) {
    while (cases.size() > longest_chain) {
      const std::size_t middle = cases.size() / 2;
      build.if_then(build.op(Op::ult, {selector, build.i32(cases[middle].value)}),
                    [&] { search(selector, cases.first(middle), blocks); });
      cases = cases.subspan(middle);
    }
    for (const Case entry : cases) {
      build.if_then(build.op(Op::eq, {selector, build.i32(entry.value)}),
                    [&] { build.exit(*blocks[entry.region]); });
    }
    build.exit(*blocks.back());
  }
};

bool is_switch(const Module& /*module*/, const Function& /*function*/,
               const Instruction& instruction) {
  return instruction.op == Op::switch_on;
}

}  // namespace

const Property no_switches{"no switches", is_switch};

void search_switches(Module& module) {
  rewrite_functions_with<SearchSwitches>(module, is_one_of<Op::switch_on>);
}

void split_huge_switches(Module& module) {
  const auto is_huge = [](const Instruction& each) { return each.regions.size() > most_regions; };
  for (Function& function : module.functions) {
    if (function.contains(is_huge)) split_long_switches(function, most_regions);
  }
}

void lower_switches(Runner& runner) {
  runner.run<split_huge_switches>();
  runner.run<search_switches>();
}

}  // namespace kiln::passes
