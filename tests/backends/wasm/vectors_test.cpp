// Vector code that is written by hand, since the vectoriser is free to leave a kernel scalar.

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "backends/operation_forms.hpp"
#include "backends/wasm/node.hpp"
#include "ir/text.hpp"
#include "support/format.hpp"
#include "targets/wasm/expand_operations.hpp"
#include "targets/wasm/name_constants.hpp"
#include "targets/wasm/narrow_offsets.hpp"
#include "targets/wasm/printer.hpp"

namespace kiln::testing {
namespace {

using namespace ir;
using ::testing::ElementsAre;

using Words = std::vector<std::uint32_t>;

class WasmVectors : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_wasm_tools()) GTEST_SKIP() << "node and wabt's wat2wasm are not both on PATH";
  }

  /// Runs `body` on each row of the words, which %row points to. %all is a mask of all lanes.
  static Words run(const std::string& body, Words words, std::size_t rows = 1,
                   std::string_view functions = "") {
    Module module = parse(format(R"({}
      entry function @test(%begin: f64, %end: f64, %start: ptr) {{
        loop ^rows %start, i32 1 (%row: ptr, %done: i32) {{
          %all: boolx4 = broadcast true
          {}
          %next: ptr = offset %row, i64 {}
          %count: i32 = add %done, i32 1
          %more: bool = ult %done, i32 {}
          if_else ^more %more {{ repeat ^rows %next, %count }} {{ ret }}
          unreachable
        }}
        unreachable
      }})",
                                 functions, body, 4 * words.size() / rows, rows));
    wasm::expand_operations(module, {});
    wasm::narrow_offsets(module);
    wasm::name_constants(module);
    std::string memory(wasm::lowest_address + 4 * words.size(), '\0');
    std::memcpy(&memory[wasm::lowest_address], words.data(), 4 * words.size());
    run_in_node(wasm::print_wasm(module, {}), memory, {0, 1, wasm::lowest_address});
    std::memcpy(words.data(), &memory[wasm::lowest_address], 4 * words.size());
    return words;
  }
};

/// A row is slots that each hold a vector. Three of each type are operands, with bools as i32.
constexpr std::size_t slot_words = 8;
constexpr std::size_t operand_slots = 3 * 5;

Type stored_type(Type type) { return type == Type::boolean ? Type::i32 : type; }

std::string load_operands() {
  std::string text;
  for (std::size_t slot = 0; slot < operand_slots; ++slot) {
    const auto type = static_cast<Type>(slot / 3);
    text += format(
        "%p{0}: ptr = offset %row, i64 {1}\n%{2}{0}: {3}x4 = load_lanes %p{0}, %all [align 4]\n",
        slot, 32 * slot, type == Type::boolean ? "w" : "in", name(stored_type(type)));
    if (type == Type::boolean) text += format("%in{0}: boolx4 = ne %w{0}, i32x4 0\n", slot);
    for (unsigned lane = 0; lane < 4; ++lane) {
      text += format("%in{0}_{1}: {2} = extract %in{0}, i32 {1}\n", slot, lane, name(type));
    }
  }
  return text;
}

/// Stores the vector operation's result in a slot, and those of four scalar ones in the next. The
/// operand at `scalar`, if there is one, is lane 0's in both.
std::string both_ways(const Form& form, std::size_t scalar, std::size_t slot) {
  const auto operands = [&](std::string_view suffix) {
    std::size_t at = 0;
    return join(form.operands, ", ", [&](Type type) {
      const std::size_t index = at++;
      return format("%in{}{}", 3 * static_cast<int>(type) + index, index == scalar ? "_0" : suffix);
    });
  };
  const std::string type = name(form.result);
  std::string text = format("%r{}: {}x4 = {} {}\n", slot, type, name(form.op), operands(""));
  std::string built = format("%in{}", 3 * static_cast<int>(form.result));
  for (unsigned lane = 0; lane < 4; ++lane) {
    const std::string next = lane == 3 ? format("%r{}", slot + 1) : format("%v{}_{}", slot, lane);
    text += format("%s{0}_{1}: {2} = {3} {4}\n{5}: {2}x4 = insert {6}, i32 {1}, %s{0}_{1}\n", slot,
                   lane, type, name(form.op), operands(format("_{}", lane)), next, built);
    built = next;
  }
  for (const std::size_t at : {slot, slot + 1}) {
    const bool is_mask = form.result == Type::boolean;
    if (is_mask) text += format("%m{0}: i32x4 = select %r{0}, i32x4 -1, i32x4 0\n", at);
    text +=
        format("%p{0}: ptr = offset %row, i64 {1}\nstore_lanes %p{0}, %all, %{2}{0} [align 4]\n",
               at, 32 * at, is_mask ? 'm' : 'r');
  }
  return text;
}

std::uint32_t* lane_in(std::uint32_t* row, std::size_t slot, Type type, std::size_t lane) {
  return row + slot * slot_words + lane * byte_size(stored_type(type)) / 4;
}

/// All NaNs count as one.
std::uint64_t read_lane(std::uint32_t* row, std::size_t slot, Type type, std::size_t lane) {
  Constant value{type, 0};
  std::memcpy(&value.bits, lane_in(row, slot, type, lane), byte_size(stored_type(type)));
  return is_float(type) && std::isnan(value.as_double()) ? ~0ULL : value.bits;
}

TEST_F(WasmVectors, EachOperationAgreesWithItsScalarForm) {
  std::vector<Form> forms;
  std::string body = load_operands();
  for (const Form& form : all_forms(Backend::wasm)) {
    const std::size_t last = form.operands.size() - 1;
    for (const std::size_t scalar : {last + 1, form.op == Op::select ? 0 : last}) {
      const bool is_shift = form.op == Op::shl || form.op == Op::lshr || form.op == Op::ashr;
      if (scalar <= last && !is_shift && form.op != Op::select) continue;
      const Type last_type = with_lanes(form.operands[last], scalar == last ? 1 : 4);
      if (!wasm::computes_on_vectors(form.op, with_lanes(form.result, 4), last_type)) continue;
      body += both_ways(form, scalar, operand_slots + 2 * forms.size());
      forms.push_back(form);
    }
  }
  EXPECT_GT(forms.size(), 100U);

  constexpr std::size_t cases = samples_per_type * samples_per_type * samples_per_type;
  const std::size_t row_words = slot_words * (operand_slots + 2 * forms.size());
  Words words(cases / 4 * row_words);
  for (std::size_t index = 0; index < cases; ++index) {
    const std::array picks{index, index / samples_per_type,
                           index / samples_per_type / samples_per_type};
    for (std::size_t slot = 0; slot < operand_slots; ++slot) {
      // Each operand differs from lane to lane.
      const Constant value =
          sample(static_cast<Type>(slot / 3),
                 (picks[slot % 3] + (slot % 3 == 0 ? 0 : index)) % samples_per_type);
      std::memcpy(lane_in(&words[index / 4 * row_words], slot, value.type, index % 4), &value.bits,
                  byte_size(stored_type(value.type)));
    }
  }
  words = run(body, words, cases / 4);

  for (std::size_t form = 0; form < forms.size(); ++form) {
    const std::size_t slot = operand_slots + 2 * form;
    const Type type = forms[form].result;
    for (std::size_t index = 0; index < cases; ++index) {
      std::uint32_t* row = &words[index / 4 * row_words];
      ASSERT_EQ(read_lane(row, slot, type, index % 4), read_lane(row, slot + 1, type, index % 4))
          << name(type) << " " << name(forms[form].op) << ", case " << index;
    }
  }
}

TEST_F(WasmVectors, NarrowAccessesTouchOnlyTheirBytes) {
  EXPECT_THAT(run(R"(
    %bytes: i32x4 = load_lanes %row, %all [align 1, width 1]
    %halves: i32x4 = load_lanes %row, %all [align 2, width 2]
    %sums: i32x4 = add %bytes, %halves
    %0: ptr = offset %row, i64 8
    store_lanes %0, %all, %sums [align 4]
    %1: ptr = offset %row, i64 28
    store_lanes %1, %all, %sums [align 2, width 2]
    %2: ptr = offset %row, i64 24
    store_lanes %2, %all, %sums [align 1, width 1])",
                  {0x8403'0201, 0xF807'0605, 0, 0, 0, 0, 0, 0, 0, 7}),
              ElementsAre(0x8403'0201, 0xF807'0605, 0x202, 0x8405, 0x608, 0xF88B, 0x8B08'0502,
                          0x8405'0202, 0xF88B'0608, 7));
}

TEST_F(WasmVectors, LanesMoveAndPassThroughCalls) {
  EXPECT_THAT(run(R"(
    %values: i32x4 = load_lanes %row, %all [align 4]
    %lanes: i32x4 = lane_numbers
    %sources: i32x4 = sub i32x4 -2, %lanes
    %moved: i32x4 = permute %values, %sources
    %wide: i64x4 = zext %moved
    %low: boolx4 = ult %moved, i32x4 25
    %mask: boolx4, %back: i64x4 = call @swap %wide, %low
    %words: i32x4 = low_word %back
    %bits: i32 = mask_bits %mask
    store_lanes %row, %all, %words [align 4]
    %last: ptr = offset %row, i64 16
    store %last, %bits [align 4])",
                  {10, 20, 30, 40, 0}, 1,
                  "function @swap(%a: i64x4, %b: boolx4) -> (boolx4, i64x4) { ret %b, %a }"),
              ElementsAre(30, 20, 10, 40, 0b0110));
}

TEST_F(WasmVectors, PointersTakeEightBytesInMemory) {
  constexpr std::uint32_t row = wasm::lowest_address;
  EXPECT_THAT(
      run(R"(
    %lanes: i32x4 = lane_numbers
    %steps: i64x4 = smul_wide %lanes, i32x4 -1073741824
    %rows: ptrx4 = broadcast %row
    %places: ptrx4 = offset %rows, %steps
    store_lanes %row, %all, %places [align 8]
    %again: ptrx4 = load_lanes %row, %all [align 8]
    %further: ptrx4 = offset %again, i64x4 1
    store_lanes %row, %all, %further [align 8])",
          Words(8, 9)),
      ElementsAre(row + 1, 0, row + 0xC000'0001, 0, row + 0x8000'0001, 0, row + 0x4000'0001, 0));
}

}  // namespace
}  // namespace kiln::testing
