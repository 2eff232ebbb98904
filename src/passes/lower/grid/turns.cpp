#include "passes/lower/grid/turns.hpp"

#include <array>

#include "passes/launch_header.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class Turn final : public Rewriter {
 public:
  Turn(const Function& entry, Builder& builder, const std::array<Value, 3>& index,
       const Instruction& block)
      : Rewriter(entry, builder), index_(index), block_(block) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::ret) return build.exit(block_);
    if (instruction.op != Op::launch_index) return void(copy(instruction));
    const Value result = instruction.result();
    bind(result, resized_index(build, index_[instruction.axis()], source.type(result)));
  }

  const std::array<Value, 3>& index_;
  const Instruction& block_;
};

}  // namespace

void take_indices_in_turns(Module& module, int rank, std::uint32_t group_threads,
                           std::uint32_t header_offset) {
  const HeaderReader header(module, header_offset);
  Function& entry = module.functions[module.entry];
  Function looped = declaration_like(entry);
  Builder build(looped);
  const auto threads_in = [&](Op groups) {
    return build.op(Op::mul, {build.position(groups, 0), build.i32(group_threads)});
  };
  const Value first =
      build.op(Op::add, {threads_in(Op::group_index), build.position(Op::thread_index, 0)});
  const Value step = build.op(Op::zext, {threads_in(Op::group_count)});
  const auto last_axis = static_cast<unsigned>(rank - 1);

  build.loop({build.op(Op::zext, {first})}, {}, [&](const Instruction& loop) {
    std::array index{loop.parameters()[0], build.i64(0), build.i64(0)};
    for (unsigned axis = 0; axis < last_axis; ++axis) {
      const Value extent = header.extent(build, axis, Type::i64);
      index[axis + 1] = build.op(Op::udiv, {index[axis], extent});
      index[axis] = build.op(Op::urem, {index[axis], extent});
    }
    const Value is_done =
        build.op(Op::ule, {header.extent(build, last_axis, Type::i64), index[last_axis]});
    build.if_then(is_done, [&] { build.exit(loop); });
    build.block(
        {}, [&](const Instruction& block) { Turn(entry, build, index, block).rewrite_body({}); });
    build.repeat(loop, {build.op(Op::add, {loop.parameters()[0], step})});
  });
  build.ret();
  entry = std::move(looped);
}

}  // namespace kiln::passes
