// How x86-64 lays out an instruction.
#pragma once

#include <cstring>

#include "targets/cpu/direct/assembler.hpp"

namespace kiln::cpu::direct {

class X86Encoder : public Assembler {
 public:
  using Assembler::Assembler;

 protected:
  // The prefixes and the maps of opcodes, as VEX numbers them.
  enum Prefix : std::uint8_t { plain, x66, xF3, xF2 };
  enum Map : std::uint8_t { one_byte, x0F, x0F38, x0F3A };

  struct Opcode {
    Prefix prefix;
    Map map;
    unsigned byte;
    bool is_wide = false;  ///< The bit W.
  };

  /// The operand that may be in memory.
  struct Operand {
    Register base;  ///< Or the register itself. With none, the offset is from the image's start.
    bool is_memory = false;
    std::int64_t offset = 0;

    Operand(Register its_register) : base(its_register) {}
    Operand(Register its_base, std::int64_t its_offset)
        : base(its_base), is_memory(true), offset(its_offset) {}

    unsigned high_bit() const { return base != no_register ? base >> 3 : 0; }
  };

  /// Whether an instruction of 64 bytes heeds the mask register k1.
  enum class Masking : std::uint8_t { none = 0, merges = 0x01, zeroes = 0x81 };

  /// `first` is a register, or a further part of the opcode. With `has_byte`, registers 4 to 7
  /// stand for their own lowest bytes.
  void legacy(Opcode opcode, unsigned first, Operand second, bool has_byte = false) {
    if (opcode.prefix != plain) put(opcode.prefix == x66 ? 0x66 : 0xF3, 1);
    const unsigned rex = (opcode.is_wide ? 8 : 0) | first >> 3 << 2 | second.high_bit();
    if (rex != 0 || has_byte) put(0x40 | rex, 1);
    if (opcode.map == x0F) put(0x0F, 1);
    put(opcode.byte, 1);
    operands(first, second, /*has_short_offsets=*/true);
  }

  /// With VEX, or for vectors of 64 bytes with EVEX. `middle` is zero where there is none.
  void vex(Opcode opcode, unsigned bytes, unsigned first, unsigned middle, Operand last,
           Masking masking = Masking::none) {
    const unsigned high_bits = ~(first >> 3 << 7 | last.high_bit() << 5) & 0xE0;
    const unsigned tail = (opcode.is_wide ? 0x80 : 0) | (~middle & 0xF) << 3 | opcode.prefix;
    if (bytes == 64) {
      put(0x62 | (high_bits | 0x10 | opcode.map) << 8 | (tail | 4) << 16, 3);
      put(0x48 | static_cast<unsigned>(masking), 1);
    } else {
      put(0xC4 | (high_bits | opcode.map) << 8 | (tail | (bytes == 32 ? 4 : 0)) << 16, 3);
    }
    put(opcode.byte, 1);
    operands(first, last, /*has_short_offsets=*/bytes != 64);  // EVEX would scale those.
  }

  void jump(std::uint32_t opcode, int bytes, std::int64_t label) {
    put(opcode, bytes);
    refer_to(label);
    put(0, 4);
  }

 private:
  /// No instruction that names the image has anything after its offset.
  void operands(unsigned first, const Operand& second, bool has_short_offsets) {
    const auto modes = [&](unsigned mode, unsigned base) {
      put(mode << 6 | (first & 7) << 3 | (base & 7), 1);
    };
    if (!second.is_memory) return modes(3, second.base);
    if (second.base == no_register) {
      modes(0, 5);
      return put(second.offset - (here() + 4), 4);
    }
    const bool is_short =
        has_short_offsets && second.offset == static_cast<std::int8_t>(second.offset);
    modes(is_short ? 1 : 2, second.base);
    if ((second.base & 7) == 4) put(0x24, 1);  // That number asks for an index, and this is none.
    put(second.offset, is_short ? 1 : 4);
  }

  void patch(char* place, std::int64_t distance) const final {
    const auto from_end = static_cast<std::int32_t>(distance - 4);
    std::memcpy(place, &from_end, sizeof from_end);
  }
};

}  // namespace kiln::cpu::direct
