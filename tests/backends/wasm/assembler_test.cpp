#include "targets/wasm/assembler.hpp"

#include <gtest/gtest.h>

#include "backends/wasm/node.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/wasm/instructions.hpp"
#include "targets/wasm/spelling.hpp"

namespace kiln::testing {
namespace {

using wasm::Immediates;

std::string_view example(Immediates kind) {
  switch (kind) {
    case Immediates::block: return "$inner br $outer end";
    case Immediates::label: return "$outer";
    case Immediates::labels: return "$outer $middle $outer";
    case Immediates::function: return "$first";
    case Immediates::index: return "1";
    case Immediates::memory: return "offset=300";
    case Immediates::memory_lane: return "offset=300 1";
    case Immediates::integer: return "-2147483648";
    case Immediates::f32:
    case Immediates::f64: return "-0x3p-149";
    case Immediates::v128: return "i32x4 1 -2 3 -2147483648";
    case Immediates::shuffle: return "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31";
    default: return "";
  }
}

class WasmAssembler : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_wasm_tools()) GTEST_SKIP() << "node and wabt's wat2wasm are not both on PATH";
  }

  static void expect_like_wabt(const std::string& body) {
    const std::string text = format(
        R"((module (import "kiln" "memory" (memory 1 2)) (func $first)
             (func $second (export "run") (param f64) (result i32 v128) (local i64 i64 f32)
               block $outer block $middle {} end end)))",
        body);
    EXPECT_TRUE(wasm::assemble(text) == reference_binary(text, false)) << body;
  }
};

TEST_F(WasmAssembler, EncodesEveryInstructionAsWabtDoes) {
  std::string body;
  for (const auto& [name, encoding] : wasm::instruction_set()) {
    if (name != "else" && name != "end")
      body += format("{} {}\n", name, example(encoding.immediates));
  }
  expect_like_wabt(body);
  expect_like_wabt("(i32.const 1) if $if (return (select (local.get 1))) else br $if end");
}

TEST_F(WasmAssembler, EncodesConstantsAsWabtDoes) {
  std::string body;
  for (unsigned bit = 0; bit < 64; ++bit) {
    for (const std::uint64_t bits : {1ULL << bit, ~0ULL << bit, ~(~0ULL << bit), ~(1ULL << bit)}) {
      for (const ir::Type type : {ir::Type::i64, ir::Type::f64})
        body += wasm::literal({type, bits});
      for (const ir::Type type : {ir::Type::i32, ir::Type::f32}) {
        body += wasm::literal({type, bits >> 32});
      }
    }
  }
  expect_like_wabt(body);
}

TEST(WasmText, IsRefusedUnlessTheAssemblerKnowsAllOfIt) {
  for (const char* text :
       {"", "(module", "(module (func $f i32.none))", "(module (func $f br $nowhere))",
        "(module (func $f call $later) (func $later))", "(module (func $f (i32.const 1x)))"}) {
    EXPECT_THROW(wasm::assemble(text), InternalError) << text;
  }
}

}  // namespace
}  // namespace kiln::testing
