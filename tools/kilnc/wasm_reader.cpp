#include "kilnc/wasm_reader.hpp"

#include <stdexcept>

#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

bool is_between(std::uint64_t opcode, std::uint64_t first, std::uint64_t last) {
  return opcode >= first && opcode <= last;
}

}  // namespace

std::string_view WasmReader::bytes(std::size_t count) {
  if (count > rest_.size()) throw std::runtime_error("it ends too soon");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint64_t WasmReader::number() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const std::uint8_t next = byte();
    value |= std::uint64_t{next & 0x7fU} << shift;
    if (next < 0x80) return value;
  }
  throw std::runtime_error("it has a number of more than 64 bits");
}

std::string_view WasmReader::locals() {
  const std::string_view start = rest_;
  for (std::uint64_t left = number(); left > 0; --left) {
    number();
    skip_type();
  }
  return since(start);
}

std::string_view WasmReader::instruction() {
  const std::string_view start = rest_;
  skip_immediates(byte());
  return since(start);
}

void WasmReader::skip_numbers(std::uint64_t count) {
  for (; count > 0; --count) number();
}

/// Of a value or a block. A reference type is followed by what it refers to.
void WasmReader::skip_type() {
  const std::string_view start = rest_;
  number();
  if (start.front() == 0x63 || start.front() == 0x64) number();
}

/// Bit 6 of the alignment says that a memory's index comes before the offset.
void WasmReader::skip_memory_argument() { skip_numbers((number() & 0x40) != 0 ? 2 : 1); }

void WasmReader::skip_immediates(std::uint8_t opcode) {
  if (is_between(opcode, 0x45, 0xc4)) return;                         // Arithmetic.
  if (is_between(opcode, 0x28, 0x3e)) return skip_memory_argument();  // Loads and stores.
  if (is_between(opcode, 0x20, 0x26)) return skip_numbers(1);         // Variables and tables.
  if (is_between(opcode, 0x3f, 0x42)) return skip_numbers(1);  // Memory's size, and integers.
  // clang-format off
  switch (opcode) {
    // unreachable, nop, else, throw_ref, end, return, catch_all, drop, select, two tests of references
    case 0x00: case 0x01: case 0x05: case 0x0a: case 0x0b: case 0x0f: case 0x19: case 0x1a: case 0x1b:
    case 0xd1: case 0xd4: return;
    // block, loop, if, try
    case 0x02: case 0x03: case 0x04: case 0x06: return skip_type();
    // catch, throw, rethrow, br, br_if, the calls with one index, delegate, ref.null, ref.func
    case 0x07: case 0x08: case 0x09: case 0x0c: case 0x0d: case 0x10: case 0x12: case 0x14: case 0x15:
    case 0x18: case 0xd0: case 0xd2: return skip_numbers(1);
    case 0x0e: return skip_numbers(number() + 1);          // br_table
    case 0x11: case 0x13: return skip_numbers(2);          // call_indirect, return_call_indirect
    case 0x1c: number(); return skip_type();               // select, with its type
    case 0x1f: skip_type(); return skip_catches();         // try_table
    case 0x43: bytes(4); return;                           // f32.const
    case 0x44: bytes(8); return;                           // f64.const
    case 0xfc: return skip_bulk();
    case 0xfd: return skip_vector();
    case 0xfe: return number() == 3 ? skip_numbers(1) : skip_memory_argument();  // A fence, or an atomic.
    default: throw std::runtime_error(format("it has the unknown opcode {}", int{opcode}));
  }
  // clang-format on
}

/// The first two kinds of clause have a tag before their label.
void WasmReader::skip_catches() {
  for (std::uint64_t left = number(); left > 0; --left) skip_numbers(byte() < 2 ? 2 : 1);
}

/// Saturating conversions come first. Of the rest, the forms of `init` and `copy` have two indices.
void WasmReader::skip_bulk() {
  const std::uint64_t opcode = number();
  if (is_between(opcode, 8, 17)) skip_numbers(opcode <= 14 && opcode % 2 == 0 ? 2 : 1);
}

void WasmReader::skip_vector() {
  const std::uint64_t opcode = number();
  if (opcode <= 11 || is_between(opcode, 84, 93)) skip_memory_argument();
  if (is_between(opcode, 12, 13)) bytes(16);                             // A constant or a shuffle.
  if (is_between(opcode, 21, 34) || is_between(opcode, 84, 91)) byte();  // A lane.
}

}  // namespace kiln::kilnc
