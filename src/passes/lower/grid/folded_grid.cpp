#include "passes/lower/grid/folded_grid.hpp"

#include "passes/group_shape.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class Unfold final : public Rewriter {
 public:
  Unfold(const Function& entry, Builder& builder, const Module& module, const GroupShape& group,
         int rank, std::uint32_t groups_offset, bool is_sliced)
      : Rewriter(entry, builder) {
    const Value arguments = build.address(module.find_variable(Space::arguments));
    for (unsigned axis = 0; axis < 3; ++axis) {
      const Value count = build.offset(arguments, groups_offset + axis * byte_size(Type::i32));
      counts_[axis] = static_cast<int>(axis) < rank ? build.load(Type::i32, count) : build.i32(1);
    }
    find_thread(group);
    if (is_sliced) {
      find_group_from(build.load(Type::i32, build.offset(arguments, groups_offset + sizeof group)));
      return;
    }
    find_group();
    // A launch over an extent leaves out what lies past that, unless its groups fit it exactly.
    if (module.group_size || group[0] == 1) {
      build.if_then(build.op(Op::ule, {counts_[0], group_[0]}), [&] { build.ret(); });
    }
  }

 private:
  void find_thread(const GroupShape& group) {
    Value rest = build.position(Op::thread_index, 0);
    for (unsigned axis = 0, left = threads_in(group); axis < 3; left /= group[axis++]) {
      const Value size = build.i32(group[axis]);
      thread_[axis] = left > 1 && left == group[axis] ? rest : build.op(Op::urem, {rest, size});
      rest = build.op(Op::udiv, {rest, size});
    }
  }

  void find_group() {
    const Value layer = build.position(Op::group_index, 2);
    const Value part = build.op(Op::udiv, {layer, counts_[2]});
    const Value first = build.op(Op::mul, {part, build.position(Op::group_count, 0)});
    group_ = {build.op(Op::add, {first, build.position(Op::group_index, 0)}),
              build.position(Op::group_index, 1), build.op(Op::urem, {layer, counts_[2]})};
  }

  void find_group_from(Value first) {
    const Value number = build.op(Op::add, {first, build.position(Op::group_index, 0)});
    const Value row = build.op(Op::udiv, {number, counts_[0]});
    group_ = {build.op(Op::urem, {number, counts_[0]}), build.op(Op::urem, {row, counts_[1]}),
              build.op(Op::udiv, {row, counts_[1]})};
  }

  void rewrite(const Instruction& instruction) override {
    switch (instruction.op) {
      case Op::thread_index: return bind(instruction.result(), thread_[instruction.axis()]);
      case Op::group_index: return bind(instruction.result(), group_[instruction.axis()]);
      case Op::group_count: return bind(instruction.result(), counts_[instruction.axis()]);
      default: copy(instruction);
    }
  }

  std::array<Value, 3> thread_;
  std::array<Value, 3> group_;
  std::array<Value, 3> counts_;
};

}  // namespace

std::array<std::uint32_t, 3> folded(const std::array<std::uint32_t, 3>& groups) {
  const std::uint32_t parts = divide_rounding_up(groups[0], most_groups_on_axis);
  return {divide_rounding_up(groups[0], parts), groups[1], groups[2] * parts};
}

void lower_to_folded_grid(Module& module, const GroupShape& group, int rank,
                          std::uint32_t groups_offset, bool is_sliced) {
  Variable& arguments = module.variables[module.find_variable(Space::arguments)];
  arguments.size =
      std::max<std::uint64_t>(arguments.size, groups_offset + 4 * byte_size(Type::i32));
  rewrite_function<Unfold>(module.functions[module.entry], module, group, rank, groups_offset,
                           is_sliced);
  if (module.group_size) module.group_size = {threads_in(group), 1, 1};
}

}  // namespace kiln::passes
