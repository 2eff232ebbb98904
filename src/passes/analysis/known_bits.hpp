#pragma once

#include <cstdint>
#include <span>

#include "ir/module.hpp"

namespace kiln::passes {

/// The bits of a value that are the same whenever it is computed. Those above its type's width
/// count as zeros.
struct KnownBits {
  std::uint64_t zeros = 0;
  std::uint64_t ones = 0;

  static KnownBits unknown(ir::Type type);
  static KnownBits exactly(std::uint64_t bits) { return {~bits, bits}; }

  bool is_constant() const { return (zeros | ones) == ~std::uint64_t{0}; }
  std::uint64_t largest() const { return ~zeros; }
  bool is_non_negative(ir::Type type) const { return largest() >> (bit_width(type) - 1) == 0; }
  unsigned trailing_zeros() const;

  /// The largest power of two, up to 2^30, that the value is a multiple of.
  std::uint32_t alignment() const;

  bool operator==(const KnownBits&) const = default;
};

/// What is known of a result of `instruction`, which has `type`, given that much of its operands.
KnownBits known_result(const ir::Module& module, const ir::Instruction& instruction, ir::Type type,
                       std::span<const KnownBits> operands);

/// The same for every value of a function, followed through constructs and loops. This is
/// how the alignment of a pointer is proved.
Table<ir::ValueInfo, KnownBits> find_known_bits(const ir::Module& module,
                                                const ir::Function& function);

}  // namespace kiln::passes
