#include "passes/lower/grid/launch_index.hpp"

#include "passes/launch_header.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_narrow(const Function& entry, unsigned axis) {
  return index_type(entry, axis) == Type::i32;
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
    is_inside_ = true;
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
    return build.op(Op::add, {first, build.position(Op::thread_index, axis)},
                    {.no_signed_wrap = is_inside_});
  }

  Value index(unsigned axis) {
    const Value place = position(axis);
    if (narrow_[axis] && axis == 0) return place;
    const Type type = narrow_[axis] ? Type::i32 : Type::i64;
    return build.op(Op::add,
                    {resized_index(build, place, type), header_.origin(build, axis, type)});
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::launch_index) return void(copy(instruction));
    const Value result = instruction.result();
    bind(result, resized_index(build, index(instruction.axis()), source.type(result)));
  }

  std::array<std::uint32_t, 3> group_;
  const HeaderReader& header_;
  std::array<bool, 3> narrow_;
  bool is_inside_ = false;  ///< From then on, positions are below 2^31.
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
    bind(result, resized_index(build, index_[instruction.axis()], source.type(result)));
  }

  std::array<Value, 3> index_;
  const Instruction& block_;
};

/// Makes a function that runs a piece of a row. Each object does so once.
class RowBuilder {
 public:
  explicit RowBuilder(const Function& entry)
      : entry_(entry),
        row_(declaration_like(entry)),
        build(row_),
        type_(is_narrow(entry, 0) ? Type::i32 : Type::i64),
        begin_(resized_index(build, row_.add_parameter(Type::i64), type_)),
        end_(resized_index(build, row_.add_parameter(Type::i64), type_)),
        y_(row_.add_parameter(Type::i64)),
        z_(row_.add_parameter(Type::i64)) {}

  Function for_one_thread() {
    build.loop({begin_}, {}, [&](const Instruction& loop) {
      run(loop.parameters()[0]);
      const Value next = add(loop.parameters()[0], build.constant(type_, 1));
      build.if_then(build.op(Op::slt, {next, end_}), [&] { build.repeat(loop, {next}); });
      build.exit(loop);
    });
    return finish();
  }

  /// A small kernel gets a copy of itself for whole vectors, in which no lane needs a test.
  Function for_vector(std::uint32_t lanes) {
    constexpr std::size_t largest_copied = 400;
    const Value lane = build.append({Op::lane}, {Type::i32}).result();
    const Value step = build.constant(type_, lanes);
    const auto run_vector = [&](Value first) {
      run(add(first, resized_index(build, lane, type_)));
    };
    const auto run_part = [&](Value first) {
      const Value count = build.op(Op::smin, {build.op(Op::sub, {end_, first}), step});
      build.if_then(build.op(Op::slt, {lane, resized_index(build, count, Type::i32)}),
                    [&] { run_vector(first); });
    };
    const bool is_copied = entry_.size(entry_.body) <= largest_copied;
    // A narrow counter would be extended for addresses in each iteration, and the next would wait.
    const Value last = resized_index(build, build.op(Op::sub, {end_, step}), Type::i64);
    const Value begin = resized_index(build, begin_, Type::i64);
    const Value rest = build.loop({begin}, {type_}, [&](const Instruction& loop) {
      const Value counter = loop.parameters()[0];
      const Value first = resized_index(build, counter, type_);
      if (!is_copied) run_part(first);
      build.if_then(build.op(Op::slt, {last, counter}), [&] { build.exit(loop, {first}); });
      if (is_copied) run_vector(first);
      build.repeat(loop, {add(counter, build.i64(lanes))});
    })[0];
    if (is_copied) run_part(rest);
    return finish();
  }

 private:
  Value add(Value a, Value b) { return build.op(Op::add, {a, b}, {.no_signed_wrap = true}); }

  void run(Value x) { emit_for_index(entry_, build, {x, y_, z_}); }

  Function finish() {
    build.ret();
    return std::move(row_);
  }

  const Function& entry_;
  Function row_;
  Builder build;
  Type type_;
  Value begin_;
  Value end_;
  Value y_;
  Value z_;
};

}  // namespace

Type index_type(const Function& entry, unsigned axis) {
  bool is_i32 = false;
  entry.walk([&](const Instruction& instruction) {
    is_i32 |= instruction.op == Op::launch_index && instruction.axis() == axis &&
              entry.type(instruction.result()) == Type::i32;
  });
  return is_i32 ? Type::i32 : Type::i64;
}

Value resized_index(Builder& build, Value index, Type type) {
  if (build.type(index) == type) return index;
  return build.convert(type == Type::i64 ? Op::sext : Op::low_word, type, index);
}

void emit_for_index(const Function& entry, Builder& build, const std::array<Value, 3>& index) {
  build.block(
      {}, [&](const Instruction& block) { OneIndex(entry, build, index, block).rewrite_body({}); });
}

void lower_launch_index_to_grid(Module& module, const std::array<std::uint32_t, 3>& group,
                                std::uint32_t header_offset) {
  const HeaderReader header(module, header_offset);
  rewrite_function<IndicesFromGrid>(module.functions[module.entry], group, header);
}

void lower_launch_index_to_loop(Module& module) {
  Function& entry = module.functions[module.entry];
  entry = RowBuilder(entry).for_one_thread();
}

void lower_launch_index_to_vector_loop(Module& module, std::uint32_t lanes) {
  Function& entry = module.functions[module.entry];
  entry = RowBuilder(entry).for_vector(lanes);
}

}  // namespace kiln::passes
