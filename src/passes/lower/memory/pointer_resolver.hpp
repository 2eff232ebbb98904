// What the schemes for devices without generic addresses have in common. Each pointer becomes an
// integer, and each access names one variable, as `resolved_pointers` says. Where a pointer has
// several roots, its bits choose between one access for each.
//
// Afterwards any function may name any variable, another's local included, and the arguments have a
// KnownView of each buffer.
#pragma once

#include <cstdint>

#include "ir/builder.hpp"
#include "ir/module.hpp"
#include "passes/analysis/buffer_positions.hpp"
#include "passes/analysis/pointer_roots.hpp"

namespace kiln::passes {

/// What the bits of a pointer mean.
class PointerScheme {
 public:
  virtual ~PointerScheme() = default;

  /// i32 or i64. In memory, a pointer is its bits with zeros above.
  virtual ir::Type bits_type() const = 0;

  /// The bits of a pointer to the start of a variable other than a buffer.
  virtual std::uint64_t fixed_start(ir::VariableId variable) const = 0;

  /// The same for a buffer, from the `arguments`, which point into it at `position`.
  virtual ir::Value buffer_start(ir::Builder& build, ir::Value arguments, ir::VariableId buffer,
                                 std::uint32_t position) const = 0;

  /// The i64 distance from `start` of a view's first element, which has that alignment.
  virtual ir::Value view_offset(ir::Builder& build, ir::Value bits, ir::Value start,
                                std::uint32_t alignment) const = 0;

  /// Whether `bits` point into one of the variables at `starts`, given that they point into those
  /// or into a later one, the first of which is at `next`. Buffers come after all other variables.
  virtual ir::Value points_into(ir::Builder& build, ir::Value bits, const ir::Values& starts,
                                ir::Value next) const = 0;
};

void resolve_pointers(ir::Module& module, const PointerRoots& roots,
                      const BufferPositions& positions, const PointerScheme& scheme);

}  // namespace kiln::passes
