#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "ir/op.hpp"
#include "ir/type.hpp"
#include "support/arena.hpp"
#include "support/rare_list.hpp"
#include "support/short_list.hpp"

namespace kiln::ir {

class Function;
struct Instruction;
struct Site;
struct ValueInfo;
struct Variable;

using FunctionId = Handle<Function>;
using InstructionId = Handle<Instruction>;
using SiteId = Handle<Site>;
using Value = Handle<ValueInfo>;
using VariableId = Handle<Variable>;

using Values = ShortList<Value>;
using ValueRange = HandleRange<ValueInfo>;
using Types = ShortList<Type>;

/// Instructions that run in order. The last, and only the last, is a terminator. A value is visible
/// from its definition to the end of its region, nested regions included.
///
/// A builder gives handles out in order, and passes compare them to tell what lies inside what. The
/// values that a construct gives are newer than all that it can see, constants apart, and all that
/// it holds is newer still. The validator checks this, so a pass that moves code must renumber it.
using Region = ShortList<InstructionId>;

/// Passes recurse over regions, so their depth is bounded.
inline constexpr int deepest_nesting = 1000;

/// Where a variable lives.
enum class Space : std::uint8_t {
  generic,    ///< Of a pointer or an access: any of the others.
  local,      ///< One copy for each thread, uninitialised when its function starts.
  shared,     ///< One copy for each group, uninitialised when the group starts.
  constant,   ///< Read-only bytes that the module holds.
  arguments,  ///< Read-only bytes that the launch supplies.
  buffer,     ///< An allocation of the host's, which all threads see.
};
inline constexpr std::array<std::string_view, 6> space_names{"generic",  "local",     "shared",
                                                             "constant", "arguments", "buffer"};

/// As std::memory_order.
enum class Order : std::uint8_t { relaxed, acquire, release, acquire_release, sequential };
inline constexpr std::array<std::string_view, 5> order_names{"relaxed", "acquire", "release",
                                                             "acquire_release", "sequential"};

/// The threads that an atomic operation is indivisible and ordered for.
enum class Scope : std::uint8_t { device, group };
inline constexpr std::array<std::string_view, 2> scope_names{"device", "group"};

/// What a loop asks for. It is unrolled whole only if its count is a constant.
enum class Unroll : std::uint8_t { at_will, never, whole };
inline constexpr std::array<std::string_view, 3> unroll_names{"at_will", "keep_rolled", "unroll"};

/// What `atomic` leaves in memory. `read` leaves it as it was, and ignores the operand. The last
/// three work on floats, and the others on integers.
enum class AtomicOp : std::uint8_t {
  read,
  exchange,
  add,
  bit_and,
  bit_or,
  bit_xor,
  smin,
  smax,
  umin,
  umax,
  fadd,
  fmin,
  fmax,
};
inline constexpr std::array<std::string_view, 13> atomic_op_names{
    "read", "exchange", "add",  "bit_and", "bit_or", "bit_xor", "smin",
    "smax", "umin",     "umax", "fadd",    "fmin",   "fmax"};

/// Each matters to the operations that ops.def says, and has its default elsewhere.
struct Attributes {
  std::uint32_t alignment = 0;  ///< Of the address, in bytes.
  std::uint8_t width = 0;       ///< Bytes in memory, if fewer than the type's.
  Space space = Space::generic;
  Order order = Order::relaxed;
  Scope scope = Scope::device;
  bool no_signed_wrap = false;
  bool is_volatile = false;  ///< The access is never removed, merged or reordered.
  bool read_only = false;    ///< Nothing writes the loaded bytes during the launch.
  Unroll unroll = Unroll::at_will;

  auto operator<=>(const Attributes&) const = default;
};

/// Sends one value of a switch's operand to one of its regions.
struct Case {
  std::uint32_t value;
  std::uint32_t region;
};

/// Its results and parameters are consecutive values, and only constructs use the heap.
struct Instruction {
  Op op = Op::unreachable;
  Values operands{};
  std::uint32_t immediate = 0;  ///< Read it through the accessor that fits the operation.
  Attributes attributes{};

  // The builder sets these.
  InstructionId id{};
  ValueRange results{};
  RareList<Region> regions{};

  RareList<Case> cases{};  ///< Of a `switch_on`.

  /// The same operation on other operands, for a builder to append.
  Instruction with_operands(Values others) const {
    return {op, std::move(others), immediate, attributes, {}, {}, {}, cases};
  }

  /// A loop has one for each operand.
  ValueRange parameters() const {
    return {results[results.size()],
            op == Op::loop ? static_cast<std::uint32_t>(operands.size()) : 0};
  }

  Value result() const { return results.front(); }
  VariableId variable() const { return {immediate}; }
  FunctionId callee() const { return {immediate}; }
  SiteId site() const { return {immediate}; }
  InstructionId target() const { return {immediate}; }
  unsigned axis() const { return immediate; }  ///< 0, 1 or 2 for x, y or z.
  AtomicOp atomic_op() const { return static_cast<AtomicOp>(immediate); }

  /// The region that an `if_else` or `switch_on` runs when its operand is `selector`.
  std::size_t region_for(std::uint64_t selector) const {
    if (op == Op::if_else) return selector != 0 ? 0 : 1;
    for (const Case& entry : cases) {
      if (entry.value == selector) return entry.region;
    }
    return regions.size() - 1;
  }
};

static_assert(sizeof(Instruction) <= 64, "an instruction fits a cache line");

/// Whether an access may leave other bytes in memory than it found.
inline bool changes_memory(const Instruction& access) {
  return access.op != Op::load && (access.op != Op::atomic || access.atomic_op() != AtomicOp::read);
}

}  // namespace kiln::ir
