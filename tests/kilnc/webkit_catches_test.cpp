// Where `kilnc fix-catches` puts a nop. tests/pages runs the result in WebKit.
#include <string>

#include "kilnc/shell.hpp"

namespace kiln::testing {
namespace {

using ::testing::FieldsAre;
using namespace std::string_literals;

class FixCatches : public InShell {
 protected:
  /// Makes m.wasm, with a function of that code. CALL stands for an indirect call.
  void assemble(const std::string& code) const {
    write_file(
        folder / "m.wat",
        "(module (type $v (func)) (table 1 funcref) (memory 1) (tag $e) (func $f (local i32) " +
            code + "))");
    ASSERT_THAT(run(R"(sed -i 's/CALL/i32.const 0 call_indirect (type $v)/g' m.wat
                       wat2wasm --enable-all m.wat -o m.wasm)"),
                FieldsAre(0, ""));
  }

  std::string module() const { return read_file(folder / "m.wasm").value_or(""); }

  void expect_to_become(const std::string& before, const std::string& after) const {
    assemble(after);
    const std::string expected = module();
    assemble(before);
    EXPECT_THAT(run("kilnc fix-catches m.wasm; kilnc fix-catches m.wasm"), FieldsAre(0, ""));
    EXPECT_EQ(module(), expected) << before;
  }
};

TEST_F(FixCatches, PartsAnIndirectCallFromEachChangeOfHandler) {
  expect_to_become("CALL try CALL catch $e CALL catch_all try CALL delegate 1 end",
                   "CALL nop try CALL nop catch $e CALL nop catch_all try CALL nop delegate 1 end");
}

// In bytes, since wat2wasm may be older than try_table.
TEST_F(FixCatches, PartsAnIndirectCallFromBothEndsOfATryTable) {
  const auto with_function = [](const std::string& code) {
    const auto size = static_cast<char>(code.size());
    return "\0asm\1\0\0\0\x0a"s + static_cast<char>(size + 4) + '\1' + static_cast<char>(size + 2) +
           '\0' + code + '\x0b';
  };
  const std::string call = "\x41\0\x11\0\0"s;
  const std::string try_table = "\x1f\x40\1\2\0"s;
  write_file(folder / "m.wasm", with_function(call + try_table + call + "\x0b"));
  EXPECT_THAT(run("kilnc fix-catches m.wasm"), FieldsAre(0, ""));
  EXPECT_EQ(module(), with_function(call + "\1" + try_table + call + "\1\x0b"));
}

TEST_F(FixCatches, LeavesOtherCallsAlone) {
  const std::string code = "try call $f catch $e CALL end try CALL CALL call $f catch_all end";
  expect_to_become(code, code);
}

// 17, 0, 0, 6 would be a call before a try. The function's size grows from one byte to two.
TEST_F(FixCatches, StepsOverImmediates) {
  const std::string code = R"(
      (drop (f32.const 0x1.000022p-115)) (drop (f64.const 0x0.0000006000011p-1022))
      (drop (i64.const -0x7000000000000000)) (drop (i32.load offset=17 (i32.const 17)))
      (drop (i8x16.extract_lane_s 6 (v128.load8_lane offset=17 6 (i32.const 0)
          (v128.const i8x16 17 0 0 6 17 0 0 7 17 0 0 24 17 0 0 25))))
      (memory.copy (i32.const 0) (i32.const 0) (i32.const 0))
      (drop (i32.atomic.load offset=17 (i32.trunc_sat_f32_s (f32.const 0))))
      (block (br_table 0 1 0 (local.get 0)))
      )";
  for (std::string padding; padding.size() < 64; padding += "nop ") {
    expect_to_become(padding + code + "try CALL catch $e end",
                     padding + code + "try CALL nop catch $e end");
  }
}

TEST_F(FixCatches, WarnsRatherThanSpoilDebugInformation) {
  assemble("try CALL catch $e end");
  const std::string with_lines = module() + std::string("\0\14\13.debug_line", 14);
  write_file(folder / "m.wasm", with_lines);
  EXPECT_THAT(run("kilnc fix-catches m.wasm"), succeeds_with("may miss exceptions in WebKit"));
  EXPECT_EQ(module(), with_lines);
}

TEST_F(FixCatches, RefusesWhatIsNoModule) {
  assemble("try CALL catch $e end");
  EXPECT_THAT(run("truncate --size=-2 m.wasm; kilnc fix-catches m.wasm"), fails_with("too soon"));
  EXPECT_THAT(run("kilnc fix-catches m.wat"), fails_with("m.wat: it is no Wasm module"));
  EXPECT_THAT(run("kilnc fix-catches missing.wasm"), fails_with("cannot read missing.wasm"));
}

}  // namespace
}  // namespace kiln::testing
