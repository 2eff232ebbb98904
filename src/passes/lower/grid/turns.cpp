#include "passes/lower/grid/turns.hpp"

#include <array>

#include "passes/launch_header.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
using namespace ir;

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
    emit_for_index(entry, build, index);
    build.repeat(loop, {build.op(Op::add, {loop.parameters()[0], step})});
  });
  build.ret();
  entry = std::move(looped);
}

}  // namespace kiln::passes
