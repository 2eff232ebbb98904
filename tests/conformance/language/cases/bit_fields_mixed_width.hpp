// Signed, unsigned and bool bit-fields, including 24-bit groups and fields wider than 32 bits.
#pragma once

#include <cstdint>

namespace bit_fields_mixed_width {

struct Cell {
  std::uint32_t kind : 3;
  signed int height : 9;
  bool visible : 1;
  std::uint32_t light : 11;
  std::uint8_t owner;
};

struct Entry {
  std::uint64_t flags : 5;
  std::uint64_t address : 40;
  std::int64_t bias : 11;
};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Cell cells[3] = {};
  Entry entries[2] = {};
  for (std::uint32_t n = 0; n < 6; ++n) {
    const std::uint32_t word = data[(i + n * 11u) & 1023u];
    Cell& cell = cells[word % 3u];
    ++cell.kind;
    cell.height = static_cast<std::int32_t>(word >> 23) - 256;
    cell.visible = cell.height < 0;
    cell.light += word >> 5;
    cell.owner = static_cast<std::uint8_t>(cell.owner + i);

    Entry& entry = entries[(word >> 4) & 1u];
    entry.flags ^= word;
    entry.address = static_cast<std::uint64_t>(entry.address) * 0x301u + word;
    entry.bias = cell.height * 3;
  }
  std::uint64_t total = 0;
  for (const Cell& cell : cells) {
    const std::int32_t mixed =
        cell.kind + cell.height * 8 + cell.visible + cell.light * 4096 + cell.owner;
    total = total * 65599u + static_cast<std::uint32_t>(mixed);
  }
  for (const Entry& entry : entries) {
    total = total * 65599u + static_cast<std::uint64_t>(entry.address) +
            static_cast<std::uint64_t>(entry.flags);
    total += static_cast<std::uint64_t>(static_cast<std::int64_t>(entry.bias));
  }
  return total;
}

}  // namespace bit_fields_mixed_width
