#include "passes/lower/memory/thread_memory.hpp"

#include <algorithm>
#include <map>

#include "passes/analysis/thread_memory.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class Mover final : public Rewriter {
 public:
  Mover(const Function& entry, Builder& builder, const Module& module, std::uint32_t view,
        const GroupShape& group)
      : Rewriter(entry, builder) {
    std::int64_t slice_bytes = 0;
    for (const VariableId id : module.variables.handles()) {
      const Variable& variable = module.variables[id];
      if (!is_thread_memory(variable)) continue;
      offsets_[id] = slice_bytes;
      slice_bytes += static_cast<std::int64_t>(variable.size);
    }
    const auto count_of = [&](unsigned axis) { return build.position(Op::group_count, axis); };
    const auto size_of = [&](unsigned axis) { return build.i32(group[axis]); };
    const Value first =
        build.op(Op::mul, {linear(Op::group_index, count_of), build.i32(threads_in(group))});
    const Value thread = build.op(Op::add, {first, linear(Op::thread_index, size_of)});
    const Value distance =
        build.op(Op::mul, {build.op(Op::zext, {thread}), build.i64(slice_bytes)});
    slice_ = build.op(Op::offset, {start_of_view(module, view), distance});
  }

 private:
  Value linear(Op index, const auto& count_of) {
    Value sum = build.position(index, 2);
    for (const unsigned axis : {1, 0}) {
      sum = build.op(Op::add,
                     {build.op(Op::mul, {sum, count_of(axis)}), build.position(index, axis)});
    }
    return sum;
  }

  Value start_of_view(const Module& module, std::uint32_t offset) {
    const VariableId arguments = module.find_variable(Space::arguments);
    const KnownView& view =
        *std::ranges::find(module.variables[arguments].views, offset, &KnownView::offset);
    const Value bits = build.load(Type::i64, build.offset(build.address(arguments), offset));
    return build
        .append({Op::within,
                 {build.convert(Op::bitcast, Type::ptr, bits)},
                 view.buffer.index,
                 {.alignment = thread_memory::alignment}},
                {Type::ptr})
        .result();
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::address || !offsets_.contains(instruction.variable())) {
      return void(copy(instruction));
    }
    bind(instruction.result(), build.offset(slice_, offsets_[instruction.variable()]));
  }

  std::map<VariableId, std::int64_t> offsets_;
  Value slice_;
};

}  // namespace

void move_thread_memory_to_buffer(Module& module, std::uint32_t view, const GroupShape& group) {
  rewrite_function<Mover>(module.functions[module.entry], module, view, group);
}

}  // namespace kiln::passes
