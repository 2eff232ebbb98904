#include "passes/combine/rounds.hpp"

namespace kiln::passes {

using namespace ir;

void RoundsRewriter::enclose_in_rounds(std::uint32_t rounds) {
  if (rounds == 1) return enclose(source.body);
  const Value first = build.op(Op::mul, {build.position(Op::group_index, 0), build.i32(rounds)});
  const Value end = build.op(Op::add, {first, build.i32(rounds)});
  const Instruction& loop = build.append({Op::loop, {first}, 0, {.unroll = Unroll::never}});
  build.in_region(loop, 0, [&] {
    group_ = loop.parameters()[0];
    enclose(source.body);
    const Value next = build.op(Op::add, {group_, build.i32(1)});
    build.if_then(build.op(Op::ne, {next, end}), [&] { build.repeat(loop, {next}); });
    build.exit(loop);
  });
}

void RoundsRewriter::rewrite(const Instruction& instruction) {
  if (group_ && instruction.op == Op::group_index && instruction.axis() == 0) {
    return bind(instruction.result(), group_);
  }
  EnclosingRewriter::rewrite(instruction);
}

namespace {

class OnlyRounds final : public RoundsRewriter {
 public:
  OnlyRounds(const Function& entry, Builder& builder, std::uint32_t rounds)
      : RoundsRewriter(entry, builder), rounds_(rounds) {}

  void emit_entry() { enclose_in_rounds(rounds_); }

 private:
  std::uint32_t rounds_;
};

}  // namespace

void take_rounds(Module& module, std::uint32_t rounds) {
  rewrite_entry<OnlyRounds>(module, rounds);
}

}  // namespace kiln::passes
