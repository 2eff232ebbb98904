// kiln's own compiler from its IR to machine code, for a program that has no CPU module.
//
// `select_steps` turns each function into a flat list of steps, each of which is about one
// instruction on any processor. `allocate_registers` gives their operands places, and an Assembler
// encodes them. Calls never recurse, so all that is not in a register has a fixed place in one
// block of memory, the *frame*, which the caller supplies.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/instruction.hpp"

namespace kiln::cpu::direct {

/// The number of a Virtual, and after allocation that of a register of the processor's.
using Register = std::uint32_t;
inline constexpr Register no_register = UINT32_MAX;

/// What an address starts from.
enum class Base : std::uint8_t { first_input, frame, data };

enum class Kind : std::uint8_t {
  /// out = op(inputs), as in the IR but for what assembler.hpp says.
  compute,
  /// The same, from half `number` of a vector of 32-bit lanes to a whole one of 64-bit lanes.
  widen,
  /// The same, from two vectors of 64-bit lanes to one of 32-bit lanes.
  narrow,
  constant,  ///< The integer `number`.
  copy,

  // Their address is `number` bytes from their base. The second input is what is stored. Only the
  // lanes that a third one has set are touched.
  address,
  load,
  store,
  /// Inputs: what `compare_exchange` expects, the address, and the operand. `number` is an
  /// AtomicOp.
  atomic,
  fence,  ///< `number` is an Order.

  // `number` is a label.
  label,
  jump,
  branch,  ///< If the comparison `op` of its inputs holds, or with `is_negated` if it does not.
  call,
  /// Those before a jump all happen at once. Each gives a value to the `receive` of its output,
  /// which follows the label.
  pass,
  receive,
  stop,  ///< Is never reached.
};

/// The bits of the `number` of an `fma`.
enum Signs : std::uint8_t { negative_addend = 1, negative_product = 2 };

struct Step {
  Kind kind;
  ir::Op op = ir::Op::unreachable;
  /// Of the result and of the first input. No vector is wider than a register, an i32 stands for a
  /// bool and an i64 for a pointer. A true lane has all its bits set.
  ir::Type type = ir::Type::i64, from = ir::Type::i64;
  Register out = no_register;
  std::array<Register, 3> in{no_register, no_register, no_register};
  std::int64_t number = 0;
  Base base = Base::first_input;
  std::uint8_t width = 0;   ///< As in ir::Attributes.
  bool is_negated = false;  ///< Of a branch, or of the first input of a `bit_and` of vectors.
  bool has_effect = false;  ///< Even if nothing uses its result.
};

/// Floats and vectors share the processor's second set of registers.
constexpr bool is_in_vector_register(ir::Type type) { return !ir::is_integer(type); }

constexpr unsigned bytes_of(ir::Type type) { return ir::lanes_of(type) * ir::byte_size(type); }

/// A value that needs a register.
struct Virtual {
  ir::Type type;
  /// A constant takes none, and is fetched for each use. An integer is `number`, and anything else
  /// is that far into the data.
  bool is_constant = false;
  std::int64_t number = 0;
};

/// One function. Its steps end at the label to which it returns.
struct Routine {
  struct Loop {
    std::uint32_t first, end;  ///< Of its steps.
  };

  std::vector<Step> steps;
  std::vector<Virtual> virtuals;
  std::vector<Loop> loops;  ///< Each comes before those inside it.
};

}  // namespace kiln::cpu::direct
