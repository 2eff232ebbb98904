#include "passes/workarounds/final_repeats.hpp"

#include <algorithm>
#include <ranges>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class FinalRepeats final : public Rewriter {
 public:
  FinalRepeats(const Function& function, Builder& builder)
      : Rewriter(function, builder), ways_out_(function.instructions) {
    function.walk([&](const Instruction& loop) {
      if (loop.op == Op::loop) consider(loop);
    });
  }

 private:
  struct WayOut {
    std::size_t side;
    Region code;
  };

  void consider(const Instruction& loop) {
    const Region& body = loop.regions[0];
    const auto last = std::ranges::find_if(body | std::views::reverse, [&](InstructionId id) {
      return is_construct(source.instructions[id].op);
    });
    if (last == body.rend() || ends_in(body, Op::repeat, loop)) return;
    const Instruction& branch = source.instructions[*last];
    if (branch.op != Op::if_else || !branch.results.empty()) return;
    const std::size_t side = ends_in(branch.regions[0], Op::repeat, loop) ? 1 : 0;
    if (!ends_in(branch.regions[1 - side], Op::repeat, loop)) return;

    Region code = branch.regions[side];
    const bool runs_on = ends_in(code, Op::exit, branch);
    if (count_exits(branch) != (runs_on ? 1 : 0)) return;
    if (runs_on) {
      code.pop_back();
      code.insert(code.end(), last.base(), body.end());
    }
    ways_out_[branch.id] = {side, std::move(code)};
  }

  bool ends_in(const Region& region, Op op, const Instruction& target) const {
    const Instruction& jump = source.instructions[region.back()];
    return jump.op == op && jump.target() == target.id;
  }

  int count_exits(const Instruction& construct) const {
    int count = 0;
    source.walk({construct.id}, [&](const Instruction& jump) {
      count += jump.op == Op::exit && jump.target() == construct.id ? 1 : 0;
    });
    return count;
  }

  void rewrite(const Instruction& instruction) override {
    const std::optional<WayOut>& way_out = ways_out_[instruction.id];
    if (!way_out) return void(copy(instruction));
    const Instruction& guard = build.append(mapped(instruction));
    build.in_region(guard, way_out->side, [&] { rewrite_region(way_out->code); });
    build.in_region(guard, 1 - way_out->side, [&] { build.exit(guard); });
    rewrite_region(instruction.regions[1 - way_out->side]);
  }

  Table<Instruction, std::optional<WayOut>> ways_out_;
};

}  // namespace

void end_loops_with_repeats(Module& module) {
  for (Function& function : module.functions) {
    if (function.contains(Op::loop)) rewrite_function<FinalRepeats>(function);
  }
}

}  // namespace kiln::passes
