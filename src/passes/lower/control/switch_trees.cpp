#include "passes/lower/control/switch_trees.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class SplitLongSwitches final : public Rewriter {
 public:
  SplitLongSwitches(const Function& function, Builder& builder, std::size_t most_regions)
      : Rewriter(function, builder), most_regions_(most_regions) {}

 private:
  /// A region, and the values that lead to it. The least comes first.
  struct Arm {
    const Region* region;
    std::vector<std::uint32_t> values;
  };

  void rewrite(const Instruction& choice) override {
    if (choice.op != Op::switch_on || choice.regions.size() <= most_regions_) {
      return void(copy(choice));
    }
    bind(choice.results, build.block(source.types(choice.results), [&](const Instruction& whole) {
      bind(choice, whole);
      build.block({}, [&](const Instruction& search) {
        select_among(arms_of(choice), map(choice.operands[0]));
        build.exit(search);
      });
      rewrite_region(choice.regions.back());
    }));
  }

  static std::vector<Arm> arms_of(const Instruction& choice) {
    std::map<std::uint32_t, std::uint32_t> regions_by_value;
    for (const Case& entry : choice.cases) {
      if (entry.region + 1 != choice.regions.size()) regions_by_value[entry.value] = entry.region;
    }
    std::vector<Arm> arms;
    std::map<std::uint32_t, std::size_t> places;
    for (const auto& [value, region] : regions_by_value) {
      const auto [place, is_new] = places.try_emplace(region, arms.size());
      if (is_new) arms.push_back({&choice.regions[region], {}});
      arms[place->second].values.push_back(value);
    }
    return arms;
  }

  /// Runs on if the selector is none of their values.
  void select_among(std::span<const Arm> arms, Value selector) {
    const auto or_equal = [&](Value test, std::uint32_t value) {
      const Value equals = build.op(Op::eq, {selector, build.i32(value)});
      return test ? build.op(Op::bit_or, {test, equals}) : equals;
    };
    if (arms.empty()) return;
    if (arms.size() == 1) {
      Value matches;
      for (const std::uint32_t value : arms.front().values) matches = or_equal(matches, value);
      return build.if_then(matches, [&] { rewrite_region(*arms.front().region); });
    }
    const std::array halves{arms.first(arms.size() / 2), arms.subspan(arms.size() / 2)};
    const std::uint32_t pivot = halves[1].front().values.front();
    Value is_first_half = build.op(Op::ult, {selector, build.i32(pivot)});
    for (const Arm& arm : halves[0]) {
      for (const std::uint32_t value : arm.values) {
        if (value > pivot) is_first_half = or_equal(is_first_half, value);
      }
    }
    const Instruction& branch = build.append({Op::if_else, {is_first_half}});
    for (std::size_t half = 0; half < halves.size(); ++half) {
      build.in_region(branch, half, [&] {
        select_among(halves[half], selector);
        build.exit(branch);
      });
    }
  }

  std::size_t most_regions_;
};

}  // namespace

void split_long_switches(Function& function, std::size_t most_regions) {
  rewrite_function<SplitLongSwitches>(function, most_regions);
}

}  // namespace kiln::passes
