#include "passes/coarsen/cost.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/named_variables.hpp"
#include "passes/analysis/uniform_work.hpp"
#include "passes/coarsen/pitches.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions. These bound the time to compile, and the registers.
constexpr std::size_t largest_kernel = 1000;
constexpr std::size_t largest_that_gains = 400;
constexpr std::size_t most_copied = 2400;

/// About what a GPU can do in the time that its memory takes for one access.
constexpr double most_work_for_an_access = 48;

/// In bytes. A thread that moves more for one index has enough in flight already.
constexpr std::uint64_t widest_stride = 8;
constexpr std::uint32_t least_bytes_for_a_thread = 8;

constexpr std::uint32_t word_bytes = 4;

bool is_narrow_store(const Instruction& access) {
  return access.op == Op::store && access.attributes.width != 0;
}

bool is_varying_access(const AffineAccesses& accesses, const Instruction& instruction) {
  return is_access(instruction.op) && !accesses.variation.is_shared(instruction.operands[0]);
}

/// The bytes between the elements of neighbours. For an address that is not affine, that is taken
/// to be the size of the element that it indexes.
std::uint64_t element_stride(const AffineAccesses& accesses, const Instruction& access) {
  if (const std::optional<AffineAddress> address = accesses.of_access(access)) {
    return std::min(address->stride, 0 - address->stride);
  }
  const Function& entry = accesses.entry;
  const Instruction* step =
      entry.definition(split_pointer(entry, access.operands[0]).base, Op::offset);
  const Instruction* scaled = step ? entry.definition(step->operands[1]) : nullptr;
  if (!scaled || (scaled->op != Op::mul && scaled->op != Op::shl)) return 1;
  return accesses.steps.factor(*scaled);
}

/// Whether `value` differs between most neighbours. A quotient of x, such as its row, does not.
bool moves_with_x(const AffineAccesses& accesses, Value value, int depth) {
  constexpr std::array quotients{Op::sdiv, Op::udiv, Op::ashr, Op::lshr, Op::umul_high};
  const Instruction* step = accesses.entry.definition(value);
  if (accesses.variation.of(value) != Varies::by_x) return false;
  if (!step || step->op == Op::launch_index || depth == 0) return true;
  return std::ranges::count(quotients, step->op) == 0 &&
         std::ranges::any_of(step->operands, [&](Value operand) {
           return moves_with_x(accesses, operand, depth - 1);
         });
}

/// Whether `value` has a term in x times a pitch.
bool steps_by_rows(const AffineAccesses& accesses, Value value, int depth) {
  const Instruction* step = accesses.entry.definition(value);
  if (!step || depth == 0 || accesses.variation.of(value) != Varies::by_x) return false;
  return std::ranges::any_of(step->operands, [&](Value operand) {
    const bool is_pitch = step->op == Op::mul && accesses.variation.is_shared(operand) &&
                          !accesses.entry.constant(operand);
    return is_pitch ? moves_with_x(accesses, value, depth)
                    : steps_by_rows(accesses, operand, depth - 1);
  });
}

/// Whether it means the same to an index that shares its thread.
bool is_of_one_index(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::address:
    case Op::launch_index:
    case Op::opaque_zero:
    case Op::fence:
    case Op::call:
    case Op::exit:
    case Op::repeat:
    case Op::ret:
    case Op::unreachable: return true;
    default:
      if (is_pure(instruction.op)) return !instruction.operands.empty();
      return is_construct(instruction.op) ||
             (is_access(instruction.op) && !instruction.attributes.is_volatile);
  }
}

bool synchronizes(const Instruction& instruction) {
  return is_access(instruction.op) && !is_plain_access(instruction);
}

/// Whether a loop may wait for another index, which could never come if it shared the thread.
bool may_spin(const Module& module) {
  Table<Function, bool> has_atomic(module.functions);
  bool found = false;
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    const auto reaches_atomic = [&](const Instruction& instruction) {
      return synchronizes(instruction) ||
             (instruction.op == Op::call && has_atomic[instruction.callee()]);
    };
    function.walk([&](const Instruction& instruction) {
      has_atomic[id] |= reaches_atomic(instruction);
      if (instruction.op != Op::loop) return;
      function.walk(instruction.regions[0],
                    [&](const Instruction& inner) { found |= reaches_atomic(inner); });
    });
  }
  return found;
}

std::size_t count_all(const Function& function, auto matches) {
  std::size_t count = 0;
  function.walk([&](const Instruction& instruction) { count += matches(instruction) ? 1 : 0; });
  return count;
}

/// What one index does, at a guess. The UniformWork is left out, since coarsening shares that.
struct Effort {
  std::size_t size = 0;
  double work = 0;
  double narrow_accesses = 0;
  /// Each piece of such an element fills only part of a sector. Several indices would put the
  /// pieces further apart in time, and the cache would no longer join them.
  bool stores_wide_elements = false;
};

void add_effort(const AffineAccesses& accesses, const UniformWork& uniform, const Region& region,
                double times, Effort& effort) {
  for (const InstructionId id : region) {
    const Instruction& instruction = accesses.entry.instructions[id];
    if (uniform.has(instruction)) continue;
    ++effort.size;
    effort.work += times;
    if (is_varying_access(accesses, instruction)) {
      const bool is_narrow = element_stride(accesses, instruction) <= widest_stride;
      effort.narrow_accesses += is_narrow ? times : 0;
      effort.stores_wide_elements |= !is_narrow && instruction.op == Op::store;
    }
    for (const Region& inner : instruction.regions) {
      add_effort(accesses, uniform, inner,
                 instruction.op == Op::loop ? times * guessed_iterations : times, effort);
    }
  }
}

/// Whether an index stores as many bytes as lie between it and the next.
bool is_filled(const AffineAccesses& accesses, const AffineAddress& address) {
  std::uint64_t bytes = 0;
  accesses.walk_in_step([&](const Instruction& store) {
    const auto other = store.op == Op::store ? accesses.of_access(store) : std::nullopt;
    if (other && other->base == address.base) bytes += accesses.entry.accessed_bytes(store);
  });
  return bytes >= address.stride;
}

bool suits_neighbours(const AffineAccesses& accesses, const Instruction& access,
                      std::uint32_t count, std::uint32_t widest_access) {
  const bool is_load = access.op == Op::load;
  const std::optional<AffineAddress> address = accesses.of_access(access);
  // A table is read at scattered places either way.
  if (!address) return is_load && accesses.variation.of(access.operands[0]) == Varies::by_data;
  const std::uint32_t wanted = alignment_to_merge(*address, count, widest_access);
  if (address->stride > widest_stride || accesses.alignment(*address) < wanted) return false;
  return is_load || (address->offset % wanted < address->stride && is_filled(accesses, *address));
}

}  // namespace

bool can_coarsen(const Module& module) {
  const Function& entry = module.functions[module.entry];
  const std::size_t size = entry.size(entry.body);
  return size <= largest_kernel && count_all(entry, is_of_one_index) == size &&
         named_variables(module, entry, Space::local).empty() && !may_spin(module);
}

bool has_crosswise_access(const AffineAccesses& accesses) {
  constexpr int search_depth = 7;
  constexpr std::int64_t cache_line = 128;
  const auto is_crosswise = [&](const Instruction& access) {
    if (!is_access(access.op)) return false;
    const std::optional<AffineAddress> address = accesses.of_access(access);
    return address ? static_cast<std::int64_t>(address->stride) >= cache_line
                   : steps_by_rows(accesses, access.operands[0], search_depth);
  };
  return count_all(accesses.entry, is_crosswise) > 0;
}

bool has_divergent_loop(const AffineAccesses& accesses) {
  const auto is_loop = [](const Instruction& instruction) { return instruction.op == Op::loop; };
  std::size_t in_step = 0;
  accesses.walk_in_step([&](const Instruction& instruction) {
    in_step += is_loop(instruction) && !accesses.variation.diverges(instruction) ? 1 : 0;
  });
  return in_step < count_all(accesses.entry, is_loop);
}

bool has_slow_step(const AffineAccesses& accesses) {
  const Function& entry = accesses.entry;
  const auto is_own_call = [&](const Instruction& each) {
    return each.op == Op::call &&
           (each.results.empty() || !accesses.variation.is_shared(each.result()));
  };
  // A call under a branch is mostly for a rare case, unless the branch ends some indices.
  bool found = accesses.variation.head_size() < entry.body.size() && entry.contains(is_own_call);
  accesses.walk_in_step(
      [&](const Instruction& each) { found |= is_own_call(each) || synchronizes(each); });
  return found;
}

bool gains_from_coarsening(const AffineAccesses& accesses) {
  const Function& entry = accesses.entry;
  if (has_slow_step(accesses) || has_divergent_loop(accesses) || has_crosswise_access(accesses)) {
    return false;
  }
  Effort effort;
  add_effort(accesses, UniformWork(accesses.module, entry), entry.body, 1, effort);
  if (effort.size > largest_that_gains) return false;
  return !effort.stores_wide_elements &&
         effort.work <= most_work_for_an_access * effort.narrow_accesses;
}

bool gains_from_whole_words(const AffineAccesses& accesses) {
  constexpr double work_for_two_atomics = 300;
  if (has_divergent_loop(accesses)) return false;
  const AlignedRows rows(accesses, word_bytes, word_bytes);
  if (!neighbours_fill_words(AffineAccesses(accesses.module, rows.kernel), word_bytes))
    return false;
  const Function& entry = accesses.entry;
  Effort effort;
  add_effort(accesses, UniformWork(accesses.module, entry), entry.body, 1, effort);
  return effort.work <=
         work_for_two_atomics * static_cast<double>(count_all(entry, is_narrow_store));
}

std::uint32_t neighbours_to_take(const AffineAccesses& accesses, std::uint32_t widest_access) {
  constexpr std::uint32_t most_for_loops = 4;
  std::uint64_t narrowest = widest_access;
  std::uint64_t widest = 1;
  accesses.walk_in_step([&](const Instruction& access) {
    const auto address = accesses.of_access(access);
    if (!address || address->stride == 0 || address->stride > widest_stride) return;
    narrowest = std::min(narrowest, address->stride);
    // The cache joins two loads of one sector, but not two stores.
    widest = std::max(widest, access.op == Op::load ? address->stride / 2 : address->stride);
  });
  if (narrowest == widest_access) return 1;
  const std::uint64_t bytes = std::max(widest_access, least_bytes_for_a_thread);
  const std::uint32_t least = narrowest % 2 != 0 ? 4 : 2;  // Those fill a word.
  auto count = std::max(static_cast<std::uint32_t>(bytes / std::bit_ceil(widest)), least);
  const Function& entry = accesses.entry;
  if (entry.contains(Op::loop)) count = std::min(count, most_for_loops);
  while (count > least && count * entry.size(entry.body) > most_copied) count /= 2;
  return count;
}

bool neighbours_merge(const AffineAccesses& accesses, std::uint32_t count,
                      std::uint32_t widest_access) {
  const auto is_varying = [&](const Instruction& access) {
    return is_varying_access(accesses, access);
  };
  std::size_t left = count_all(accesses.entry, is_varying);
  accesses.walk_in_step([&](const Instruction& access) {
    if (is_varying(access) && suits_neighbours(accesses, access, count, widest_access)) --left;
  });
  return left == 0;
}

bool neighbours_fill_words(const AffineAccesses& accesses, std::uint32_t count) {
  std::size_t joined = 0;
  accesses.walk_in_step([&](const Instruction& store) {
    if (!is_narrow_store(store)) return;
    const std::optional<AffineAddress> address = accesses.of_access(store);
    const bool is_part = address && address->stride % word_bytes != 0;
    if (is_part && suits_neighbours(accesses, store, count, word_bytes)) ++joined;
  });
  return joined > 0 && joined == count_all(accesses.entry, is_narrow_store);
}

}  // namespace kiln::passes
