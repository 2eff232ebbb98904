// The part of WebAssembly's instruction set that kiln can write.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

namespace kiln::wasm {

/// What follows an instruction's name in the text form, and its opcode in the binary one.
enum class Immediates : std::uint8_t {
  none,
  block,        ///< It opens one, with a label and no results.
  label,        ///< Of an enclosing block.
  labels,       ///< One or more.
  function,     ///< The name of an earlier function.
  index,        ///< Of a local or a lane.
  memory,       ///< An optional `offset=N`.
  memory_lane,  ///< That, and a lane.
  integer,
  f32,      ///< A whole hexadecimal number times a power of two, such as -0x3p-1.
  f64,      ///< Likewise.
  v128,     ///< `i32x4` and four integers.
  shuffle,  ///< Sixteen lanes.
  unused,   ///< Nothing in the text, and a zero byte.
};

struct Encoding {
  std::uint8_t prefix;  ///< Zero for an opcode of one byte.
  std::uint16_t opcode;
  Immediates immediates;
};

/// By name.
const std::unordered_map<std::string, Encoding>& instruction_set();

}  // namespace kiln::wasm
