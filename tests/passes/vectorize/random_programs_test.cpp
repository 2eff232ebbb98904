// Random programs before and after the vectoriser. The interpreter runs both.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/vectorize/vectorize.hpp"
#include "support/bits.hpp"
#include "support/random_kernel.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using testing::interpret_kernel;

constexpr std::uint64_t indices = 21;

/// The seeds are fixed, unless the tests are shuffled.
std::uint32_t first_seed(std::uint32_t count) {
  const int shuffle = ::testing::UnitTest::GetInstance()->random_seed();
  return GTEST_FLAG_GET(shuffle) ? static_cast<std::uint32_t>(shuffle) * count : 0;
}

/// For the interpreter, which has no `lane`. It comes just after an i32 `launch_index`.
Module with_lanes_computed(Module kernel, std::uint32_t lanes) {
  Function& entry = kernel.functions[kernel.entry];
  for (Instruction& instruction : entry.instructions) {
    if (instruction.op != Op::lane) continue;
    const Value index = entry.instructions[{instruction.id.index - 1}].result();
    instruction.op = Op::bit_and;
    instruction.operands = {index, entry.intern({Type::i32, lanes - 1})};
  }
  return kernel;
}

void expect_same_results(Module (&make)(std::uint32_t), std::size_t words,
                         const VectorTarget& target, std::uint32_t count) {
  std::uint32_t vectorised = 0;
  for (std::uint32_t seed = first_seed(count); seed < first_seed(count) + count; ++seed) {
    Module kernel = make(seed);
    const auto expected =
        interpret_kernel(with_lanes_computed(kernel, target.lanes), indices, words);
    if (seed % 2 == 0) testing::run_passes(optimize, kernel);
    vectorised +=
        testing::run_passes(lower_to_vector_rows, kernel, target, 0, CounterRules{}) == target.lanes
            ? 1
            : 0;
    validate(kernel);
    ASSERT_EQ(interpret_kernel(kernel, indices, words), expected)
        << "seed " << seed << print(make(seed));
  }
  EXPECT_GT(vectorised, count * 3 / 4);  // The largest stay scalar.
}

constexpr VectorTarget with_masks{
    .lanes = 8, .has_masked_accesses = true, .has_cheap_shuffles = true, .ignores_cost = true};

TEST(RandomPrograms, AreVectorisedWithMasks) {
  expect_same_results(testing::random_kernel, indices * testing::words_per_index, with_masks, 64);
}

TEST(RandomPrograms, AreVectorisedForATargetThatLacksMuch) {
  const auto computes = [](Op op, Type result, Type) {
    return op != Op::mul && bit_width(result) != 64;
  };
  expect_same_results(testing::random_kernel, indices * testing::words_per_index,
                      {.lanes = 4, .computes = computes, .ignores_cost = true}, 32);
}

constexpr std::int64_t steps = 8;

/// A short chain of arithmetic on the index, of the kinds that strides pass through. Each step is
/// stored, and so is the item that it picks from a table.
class IndexArithmetic {
 public:
  explicit IndexArithmetic(std::uint32_t seed)
      : random_(seed),
        module_(parse(R"(
          variable @arguments arguments size 8 align 8
          variable @data buffer size 0 align 8
          entry function @k())")),
        build(module_.functions[module_.entry]) {}

  Module generate() {
    std::string bytes(256, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    const Value table =
        build.address(module_.variables.add({"table", Space::constant, 256, 1, bytes}));
    const Value data = build.load(Type::ptr, build.address({0}));
    const Value index = build.position(Op::launch_index, 0, Type::i64);
    const Value own =
        build.op(Op::offset, {data, build.op(Op::mul, {index, build.i64(16 * steps)})});
    Value value = build.position(Op::launch_index, 0);
    if (random_() % 2 == 0) value = aligned(value);
    for (std::int64_t step = 0; step < steps; ++step) {
      value = next(value);
      const Value wide = build.type(value) == Type::i64 ? value : build.op(Op::sext, {value});
      const Value item =
          build.op(Op::offset, {table, build.op(Op::bit_and, {wide, build.i64(255)})});
      build.store(build.offset(own, 16 * step), wide);
      build.store(build.offset(own, 16 * step + 8), build.load(Type::i32, item, {.width = 1}));
    }
    build.ret();
    return module_;
  }

 private:
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  /// The index again, in a form that shows each vector to start at a multiple of its size.
  Value aligned(Value index) {
    const Value lane = build.append({Op::lane}, {Type::i32}).result();
    const Value first = build.op(Op::sub, {index, lane});
    return build.op(Op::add, {build.op(Op::bit_and, {first, build.i32(-8)}), lane});
  }

  Value next(Value value) {
    const Type type = build.type(value);
    const std::uint64_t power = std::uint64_t{1} << random_() % 7;
    const std::uint64_t edge = (std::uint64_t{1} << (bit_width(type) - 1)) - random_() % 12;
    const Value small =
        build.constant(type, one_of<std::uint64_t>({power, 2 * power - 1, 3 + random_() % 30}));
    const Value any =
        random_() % 3 != 0
            ? small
            : build.constant(type, one_of<std::uint64_t>({0 - power, edge, 2 * edge}));
    switch (random_() % 8) {
      case 0:
        return build.op(type == Type::i64 ? Op::low_word : one_of({Op::sext, Op::zext}), {value});
      case 1:
        return build.op(one_of({Op::shl, Op::lshr, Op::ashr}),
                        {value, build.i32(static_cast<std::int64_t>(random_() % 6))});
      case 2: {  // The divisor is hidden, or it would become a multiplication.
        const Value zero = build.position(Op::launch_index, 1, type);
        return build.op(one_of({Op::sdiv, Op::udiv, Op::srem, Op::urem}),
                        {value, build.op(Op::add, {zero, small})});
      }
      case 3: {
        const Op op = one_of({Op::slt, Op::sle, Op::ult, Op::ule});
        const Value holds =
            build.op(op, random_() % 2 == 0 ? Values{value, any} : Values{any, value});
        return build.select(holds, value, build.op(Op::add, {value, small}));
      }
      case 4: return build.op(one_of({Op::smin, Op::smax, Op::umin, Op::umax}), {value, any});
      case 5: return build.op(one_of({Op::bit_and, Op::bit_or, Op::bit_xor}), {value, any});
      default: return build.op(one_of({Op::add, Op::add, Op::sub, Op::mul}), {value, any});
    }
  }

  std::mt19937_64 random_;
  Module module_;
  Builder build;
};

Module index_arithmetic(std::uint32_t seed) { return IndexArithmetic(seed).generate(); }

TEST(RandomPrograms, KeepTheirStrides) {
  expect_same_results(index_arithmetic, indices * 2 * steps, with_masks, 300);
}

constexpr std::int64_t row_bytes = 640;

/// Each index has a row, and a loop walks parts of it: up or down, with loads and stores that may
/// overlap, for a number of iterations that may depend on the index. Some indices skip the loop.
class RowWalks {
 public:
  explicit RowWalks(std::uint32_t seed)
      : random_(seed),
        module_(parse(R"(
          variable @arguments arguments size 8 align 8
          variable @data buffer size 0 align 8
          entry function @k())")),
        build(module_.functions[module_.entry]),
        item_(std::array{Type::i32, Type::f32, Type::i64}[random_() % 3]),
        counter_(random_() % 2 == 0 ? Type::i32 : Type::i64) {}

  Module generate() {
    std::string bytes(indices * row_bytes, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_() % 64);  // No float is a NaN.
    const Value table =
        build.address(module_.variables.add({"table", Space::constant, bytes.size(), 8, bytes}));
    const Value index = build.position(Op::launch_index, 0, counter_);
    hidden_zero_ = build.position(Op::launch_index, 1, counter_);
    eight_or_sixteen_ =
        build.op(Op::shl, {build.op(Op::add, {hidden_zero_, number(1)}), build.i32(3 + below(2))});
    const Value pitch = build.op(Op::add, {hidden_zero_, number(row_bytes)});
    const Value start = widened(build.op(Op::mul, {index, pitch}, {.no_signed_wrap = true}));
    rows_ = {build.op(Op::offset, {table, start}),
             build.op(Op::offset, {build.load(Type::ptr, build.address({0})), start})};
    const Value scattered = build.op(Op::bit_and, {index, number(5)});
    if (random_() % 3 == 0)
      build.if_then(build.op(Op::eq, {scattered, number(1)}), [&] { build.ret(); });
    const Value count =
        build.op(Op::add, {random_() % 3 == 0 ? scattered : hidden_zero_, number(1 + below(20))});
    build.store(rows_[1], walk(count));
    build.ret();
    return module_;
  }

 private:
  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  Value number(std::int64_t value) { return build.constant(counter_, value); }
  Value widened(Value value) { return counter_ == Type::i64 ? value : build.op(Op::sext, {value}); }

  Value walk(Value count) {
    const bool rises = random_() % 2 == 0;
    const Value zero = build.constant(item_, 0);
    return build.loop({rises ? number(0) : count, zero}, {item_}, [&](const Instruction& loop) {
      const Value column = loop.parameters()[0];
      const Value total = work(column, loop.parameters()[1]);
      const Value next =
          build.op(Op::add, {column, number(rises ? 1 : -1)}, {.no_signed_wrap = true});
      const Value goes_on = build.op(random_() % 2 == 0 ? Op::ne : Op::slt,
                                     rises ? Values{next, count} : Values{number(0), next});
      build.if_then(goes_on, [&] { build.repeat(loop, {next, total}); });
      build.exit(loop, {total});
    })[0];
  }

  /// The total depends on the order of its terms.
  Value work(Value column, Value total) {
    Value own = place(rows_[1], column);
    for (std::int64_t left = 1 + below(4); left > 0; --left) {
      if (random_() % 4 == 0) own = place(rows_[1], column);
      const std::int64_t choice = below(3);
      if (choice == 0) {
        build.store(own, total);
      } else {
        const Value term = build.load(item_, choice == 1 ? own : place(rows_[0], column));
        total = build.op(is_float(item_) ? Op::fsub : Op::sub, {term, total});
      }
    }
    if (random_() % 2 == 0) build.store(own, total);
    return total;
  }

  Value place(Value row, Value column) {
    const std::int64_t size = byte_size(item_);
    const std::int64_t step = std::array{size, size, -size, 0 * size}[random_() % 4];
    const Value moved = build.op(Op::mul, {disguised(column), build.i64(step)});
    return build.offset(build.op(Op::offset, {row, moved}), row_bytes / 2 + size * below(3));
  }

  /// The column as an i64, or something small that keeps in step with it for only part of the way.
  Value disguised(Value column) {
    switch (random_() % 4) {
      case 0: return widened(build.op(Op::bit_or, {eight_or_sixteen_, column}));
      case 1:
        if (counter_ == Type::i64) return column;
        return build.op(Op::zext, {build.op(Op::add, {hidden_zero_, column})});
      default: return widened(column);
    }
  }

  std::mt19937_64 random_;
  Module module_;
  Builder build;
  Type item_;
  Type counter_;
  Value hidden_zero_;
  Value eight_or_sixteen_;
  std::array<Value, 2> rows_;  ///< Of a constant table, and of the buffer.
};

Module row_walks(std::uint32_t seed) { return RowWalks(seed).generate(); }

TEST(RandomPrograms, WalkRowsInTiles) {
  constexpr std::uint32_t count = 100;
  expect_same_results(row_walks, indices * row_bytes / 8, with_masks, count);
  expect_same_results(row_walks, indices * row_bytes / 8,
                      {.lanes = 4, .has_cheap_shuffles = true, .ignores_cost = true}, count);

  std::uint32_t tiled = 0;
  for (std::uint32_t seed = 0; seed < count; ++seed) {
    Module kernel = row_walks(seed);
    testing::run_passes(lower_to_vector_rows, kernel, with_masks, 0, CounterRules{});
    tiled += kernel.functions[kernel.entry].contains(Op::permute) ? 1 : 0;
  }
  EXPECT_GT(tiled, count / 2);
}

}  // namespace
}  // namespace kiln::passes
