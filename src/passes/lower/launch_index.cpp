#include "passes/lower/launch_index.hpp"

#include "passes/checkpoint.hpp"
#include "passes/lower/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Whether the entry asks for an i32 on the axis, and so is never launched with an extent that an
/// i32 cannot hold.
bool is_narrow(const Function& entry, unsigned axis) {
  bool found = false;
  entry.walk([&](const Instruction& instruction) {
    found |= instruction.op == Op::launch_index && instruction.axis() == axis &&
             entry.type(instruction.result()) == Type::i32;
  });
  return found;
}

/// Indices are never negative, so either extension would do.
Value resized(Builder& build, Value index, Type type) {
  if (build.type(index) == type) return index;
  return build.convert(type == Type::i64 ? Op::sext : Op::low_word, type, index);
}

class IndicesFromGrid final : public Rewriter {
 public:
  IndicesFromGrid(const Function& entry, Builder& builder,
                  const std::array<std::uint32_t, 3>& group, const HeaderReader& header)
      : Rewriter(entry, builder),
        group_(group),
        header_(header),
        narrow_{is_narrow(entry, 0), is_narrow(entry, 1), is_narrow(entry, 2)} {
    return_unless_inside();
  }

 private:
  void return_unless_inside() {
    Value outside;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (group_[axis] == 1) continue;  // Then the grid fits exactly.
      const Value beyond = is_beyond_extent(axis);
      outside = outside ? build.op(Op::bit_or, {outside, beyond}) : beyond;
    }
    if (outside) build.if_then(outside, [&] { build.ret(); });
  }

  /// Unsigned, since the last group may reach past 2^31.
  Value is_beyond_extent(unsigned axis) {
    const Value extent = header_.extent(build, axis, Type::i32);
    if (narrow_[axis]) return build.op(Op::ule, {extent, index(axis)});
    const Value count = build.op(Op::sub, {extent, header_.origin(build, axis, Type::i32)});
    return build.op(Op::ule, {count, position(axis)});
  }

  Value position(unsigned axis) {
    const Value group = build.position(Op::group_index, axis);
    if (group_[axis] == 1) return group;
    const Value first = build.op(Op::mul, {group, build.i32(group_[axis])});
    return build.op(Op::add, {first, build.position(Op::thread_index, axis)});
  }

  Value index(unsigned axis) {
    const Value place = position(axis);
    if (narrow_[axis] && axis == 0) return place;
    const Type type = narrow_[axis] ? Type::i32 : Type::i64;
    return build.op(Op::add, {resized(build, place, type), header_.origin(build, axis, type)});
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::launch_index) return void(copy(instruction));
    const Value result = instruction.result();
    bind(result, resized(build, index(instruction.axis()), source.type(result)));
  }

  std::array<std::uint32_t, 3> group_;
  const HeaderReader& header_;
  std::array<bool, 3> narrow_;
};

class OneIndex final : public Rewriter {
 public:
  OneIndex(const Function& entry, Builder& builder, const std::array<Value, 3>& index,
           const Instruction& block)
      : Rewriter(entry, builder), index_(index), block_(block) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::ret) return build.exit(block_);
    if (instruction.op != Op::launch_index) return void(copy(instruction));
    const Value result = instruction.result();
    bind(result, resized(build, index_[instruction.axis()], source.type(result)));
  }

  std::array<Value, 3> index_;
  const Instruction& block_;
};

}  // namespace

void lower_launch_index_to_grid(Module& module, const std::array<std::uint32_t, 3>& group,
                                std::uint32_t header_offset) {
  const HeaderReader header(module, header_offset);
  rewrite_function<IndicesFromGrid>(module.functions[module.entry], group, header);
  checkpoint(module, "lower_launch_index_to_grid");
}

void lower_launch_index_to_loop(Module& module) {
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  const Type type = is_narrow(entry, 0) ? Type::i32 : Type::i64;
  const Value begin = resized(build, result.add_parameter(Type::i64), type);
  const Value end = resized(build, result.add_parameter(Type::i64), type);
  const Value y = result.add_parameter(Type::i64);
  const Value z = result.add_parameter(Type::i64);

  build.loop({begin}, {}, [&](const Instruction& loop) {
    const Value x = loop.parameters[0];
    build.block({}, [&](const Instruction& block) {
      OneIndex(entry, build, {x, y, z}, block).rewrite_body({});
    });
    const Value next = build.op(Op::add, {x, build.constant(type, 1)}, {.no_signed_wrap = true});
    build.if_then(build.op(Op::slt, {next, end}), [&] { build.repeat(loop, {next}); });
    build.exit(loop);
  });
  build.ret();
  entry = std::move(result);
  checkpoint(module, "lower_launch_index_to_loop");
}

}  // namespace kiln::passes
