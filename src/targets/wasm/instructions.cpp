#include "targets/wasm/instructions.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace kiln::wasm {
namespace {

/// Instructions with consecutive opcodes. Each name is `stem` and one of `words`, where a dash
/// passes over an opcode.
struct Run {
  Encoding first;
  const char* stem;
  const char* words;
};

constexpr std::uint8_t plain = 0;
constexpr std::uint8_t saturating = 0xFC;
constexpr std::uint8_t simd = 0xFD;
constexpr std::uint8_t atomic = 0xFE;

constexpr const char* integer_order = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
constexpr const char* float_order = "eq ne lt gt le ge";
constexpr const char* integer_arithmetic =
    "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl";
constexpr const char* float_arithmetic =
    "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign";
constexpr const char* lane_arithmetic = "abs neg - sqrt add sub mul div";
constexpr const char* from_integers = "i32_s i32_u i64_s i64_u";
constexpr const char* from_floats = "f32_s f32_u f64_s f64_u";
constexpr const char* updates =
    "add - - - - - - - - - - - - - and - - - - - - or - - - - - - xor - - - - - - "
    "xchg - - - - - - cmpxchg";

using enum Immediates;

constexpr auto runs = std::to_array<Run>({
    {{plain, 0x00, none}, "", "unreachable - - - - else - - - - - end - - - return"},
    {{plain, 0x02, block}, "", "block loop if"},
    {{plain, 0x0C, label}, "", "br br_if"},
    {{plain, 0x0E, labels}, "", "br_table"},
    {{plain, 0x10, function}, "", "call"},
    {{plain, 0x1B, none}, "", "select"},
    {{plain, 0x20, index}, "local.", "get set"},
    {{plain, 0x28, memory}, "", "i32.load i64.load f32.load f64.load - i32.load8_u - i32.load16_u"},
    {{plain, 0x36, memory}, "", "i32.store i64.store f32.store f64.store i32.store8 i32.store16"},
    {{plain, 0x41, integer}, "", "i32.const i64.const"},
    {{plain, 0x43, f32}, "", "f32.const"},
    {{plain, 0x44, f64}, "", "f64.const"},
    {{plain, 0x46, none}, "i32.", integer_order},
    {{plain, 0x51, none}, "i64.", integer_order},
    {{plain, 0x5B, none}, "f32.", float_order},
    {{plain, 0x61, none}, "f64.", float_order},
    {{plain, 0x67, none}, "i32.", integer_arithmetic},
    {{plain, 0x79, none}, "i64.", integer_arithmetic},
    {{plain, 0x8B, none}, "f32.", float_arithmetic},
    {{plain, 0x99, none}, "f64.", float_arithmetic},
    {{plain, 0xA7, none}, "", "i32.wrap_i64 - - - - i64.extend_i32_s i64.extend_i32_u"},
    {{plain, 0xB2, none}, "f32.convert_", from_integers},
    {{plain, 0xB7, none}, "f64.convert_", from_integers},
    {{plain, 0xB6, none}, "", "f32.demote_f64 - - - - f64.promote_f32"},
    {{plain, 0xBC, none}, "", "i32.reinterpret_f32 i64.reinterpret_f64"},
    {{plain, 0xBE, none}, "", "f32.reinterpret_i32 f64.reinterpret_i64"},
    {{saturating, 0x00, none}, "i32.trunc_sat_", from_floats},
    {{saturating, 0x04, none}, "i64.trunc_sat_", from_floats},

    {{atomic, 0x03, unused}, "", "atomic.fence"},
    {{atomic, 0x10, memory}, "", "i32.atomic.load i64.atomic.load"},
    {{atomic, 0x1E, memory}, "i32.atomic.rmw.", updates},
    {{atomic, 0x1F, memory}, "i64.atomic.rmw.", updates},

    {{simd, 0x00, memory}, "v128.", "load - - - - - - - - - - store"},
    {{simd, 0x0C, v128}, "", "v128.const"},
    {{simd, 0x0D, shuffle}, "", "i8x16.shuffle"},
    {{simd, 0x0E, none}, "", "i8x16.swizzle - - i32x4.splat i64x2.splat f32x4.splat f64x2.splat"},
    {{simd, 0x1B, index}, "i32x4.", "extract_lane replace_lane"},
    {{simd, 0x1D, index}, "i64x2.", "extract_lane replace_lane"},
    {{simd, 0x1F, index}, "f32x4.", "extract_lane replace_lane"},
    {{simd, 0x21, index}, "f64x2.", "extract_lane replace_lane"},
    {{simd, 0x37, none}, "i32x4.", integer_order},
    {{simd, 0x41, none}, "f32x4.", float_order},
    {{simd, 0x47, none}, "f64x2.", float_order},
    {{simd, 0x4E, none}, "v128.", "and - or xor bitselect"},
    {{simd, 0x5A, memory_lane}, "v128.", "store32_lane store64_lane"},
    {{simd, 0x5C, memory}, "v128.", "load32_zero load64_zero"},
    {{simd, 0x5E, none}, "", "f32x4.demote_f64x2_zero f64x2.promote_low_f32x4"},
    {{simd, 0x67, none}, "f32x4.", "ceil floor trunc nearest"},
    {{simd, 0x74, none}, "f64x2.", "ceil floor - - - - trunc"},
    {{simd, 0x94, none}, "f64x2.", "nearest"},
    {{simd, 0xA4, none}, "i32x4.", "bitmask - - - - - - shl shr_s shr_u add - - sub"},
    {{simd, 0xB5, none}, "i32x4.", "mul min_s min_u max_s max_u"},
    {{simd, 0xC7, none}, "i64x2.extend_", "low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u"},
    {{simd, 0xCB, none}, "i64x2.", "shl shr_s shr_u add - - sub - - - mul eq ne lt_s - le_s"},
    {{simd, 0xDC, none}, "i64x2.extmul_", "low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u"},
    {{simd, 0xE0, none}, "f32x4.", lane_arithmetic},
    {{simd, 0xEC, none}, "f64x2.", lane_arithmetic},
    {{simd, 0xF8, none}, "i32x4.trunc_sat_", "f32x4_s f32x4_u - - f64x2_s_zero f64x2_u_zero"},
    {{simd, 0xFA, none}, "f32x4.convert_", "i32x4_s i32x4_u"},
    {{simd, 0xFE, none}, "f64x2.convert_", "low_i32x4_s low_i32x4_u"},
    {{simd, 0x105, none}, "", "f32x4.relaxed_madd - f64x2.relaxed_madd"},
});

std::unordered_map<std::string, Encoding> expand_runs() {
  std::unordered_map<std::string, Encoding> set;
  for (const Run& run : runs) {
    Encoding encoding = run.first;
    for (std::string_view rest = run.words; !rest.empty(); ++encoding.opcode) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word != "-") set[std::string(run.stem).append(word)] = encoding;
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    }
  }
  return set;
}

}  // namespace

const std::unordered_map<std::string, Encoding>& instruction_set() {
  static const auto& set = *new auto(expand_runs());  // Outlives any global.
  return set;
}

}  // namespace kiln::wasm
