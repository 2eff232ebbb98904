#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "image/thread_memory.hpp"
#include "passes/runner.hpp"

namespace kiln::passes {

using ir::KnownBytes;

struct ViewFacts {
  std::uint32_t offset;  ///< Of the 8-byte pointer, in the arguments.
  std::uint32_t buffer;  ///< The distinct buffers of a launch are numbered from 0.
  std::uint32_t alignment;
};

struct GroupFacts {
  std::array<std::uint32_t, 3> size;
  std::uint32_t warp_size;
  std::uint32_t dynamic_shared_bytes;
  bool may_ask_for_less = false;  ///< Of those bytes. Then the LaunchHeader says how many.
};

/// What all launches of one variant of a kernel have in common.
struct Specialization {
  std::uint32_t arguments_size = 0;  ///< With room for the launch header.
  std::vector<KnownBytes> known{};
  std::vector<ViewFacts> views{};
  std::optional<GroupFacts> group{};  ///< Of a launch of groups.
  thread_memory::Sizes thread_memory{};
};

/// Adds a variable for each buffer, in order, and records the facts on the arguments variable.
void record_arguments(ir::Module& module, const Specialization& specialization);
KILN_PASS(record_arguments);

/// Adds to what is known of the arguments. `optimize` then folds it.
void record_known_bytes(ir::Module& module, const std::vector<KnownBytes>& known);
KILN_PASS(record_known_bytes);

/// Makes what the entry asks about the shape of its group constant.
void fold_group_shape(ir::Module& module, const GroupFacts& group, std::uint32_t arguments_size);
KILN_PASS(fold_group_shape);

/// Gives the variables of the stack and the heap their sizes, and the functions that tell those
/// their bodies.
void size_thread_memory(ir::Module& module, thread_memory::Sizes sizes);
KILN_PASS(size_thread_memory);

/// Writes the facts into the module. Loads that plainly read the arguments are folded now, and
/// `optimize` folds those that it uncovers.
void specialize(Runner& runner, const Specialization& specialization);

}  // namespace kiln::passes
