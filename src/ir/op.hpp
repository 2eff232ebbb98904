#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kiln::ir {

/// See ops.def for the meaning of each.
enum class Op : std::uint8_t {
#define KILN_OP(name, signature, effect, immediate) name,
#include "ir/ops.def"
#undef KILN_OP
};

enum class Effect : std::uint8_t {
  none,       ///< The results depend on the operands and the thread alone.
  reads,      ///< They depend on memory too.
  writes,     ///< It must run, in order, even if its results are unused.
  construct,  ///< It has regions, and their effects.
  terminator  ///< It is the last instruction of its region.
};

/// What Instruction::immediate holds.
enum class Immediate : std::uint8_t { none, variable, function, site, construct, axis, atomic_op };

struct OpInfo {
  std::string_view name;
  std::string_view signature;
  Effect effect;
  Immediate immediate;
};

inline constexpr std::array op_table{
#define KILN_OP(name, signature, effect, immediate) \
  OpInfo{#name, signature, Effect::effect, Immediate::immediate},
#include "ir/ops.def"
#undef KILN_OP
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<std::size_t>(op)]; }
constexpr std::string_view name(Op op) { return info(op).name; }
constexpr bool is_pure(Op op) { return info(op).effect == Effect::none; }
constexpr bool is_construct(Op op) { return info(op).effect == Effect::construct; }
constexpr bool is_terminator(Op op) { return info(op).effect == Effect::terminator; }

/// Whether it names an enclosing construct.
constexpr bool is_jump(Op op) { return op == Op::exit || op == Op::repeat; }

constexpr bool is_atomic(Op op) { return op == Op::atomic || op == Op::compare_exchange; }

/// Whether it touches the memory that its first operand points to.
constexpr bool is_access(Op op) { return op == Op::load || op == Op::store || is_atomic(op); }

/// The same for the lanes of a vector. Passes for scalar code take these for any other effect.
constexpr bool is_lanes_access(Op op) { return op == Op::load_lanes || op == Op::store_lanes; }

}  // namespace kiln::ir
