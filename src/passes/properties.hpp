// What lowering has achieved so far. A pass's contract names the properties that it needs and those
// that it brings about, and the runner checks them.
#pragma once

#include <string_view>

#include "ir/module.hpp"

namespace kiln::passes {

struct Property {
  std::string_view description;

  /// Null if the IR does not show the property. Then it holds once a pass has established it.
  bool (*is_broken_by)(const ir::Module&, const ir::Function&, const ir::Instruction&) = nullptr;
};

/// Each function that is called has a body.
extern const Property linked;

extern const Property no_traps;
extern const Property no_prints;

// --- Threads ---

extern const Property no_launch_index;

/// There is no `thread_index`, `group_index`, `group_size` or `group_count`.
extern const Property no_groups;

/// Threads exchange values by `read_lane` and `ballot` at most.
extern const Property simple_exchanges;

extern const Property no_warp_barriers;

/// Threads never wait for each other, at a barrier of either kind.
extern const Property no_barriers;

// --- Memory ---

/// No function takes the address of a local variable.
extern const Property no_locals;

/// Each access whose pointer has a single space names that space.
extern const Property address_spaces;

/// Each access names one variable: its pointer is that variable's `address` in its space, moved by
/// `offset` or `word`. Nothing else has type ptr.
extern const Property resolved_pointers;

/// Each atomic works on an i32.
extern const Property word_atomics;

/// Each access moves whole i32, and its pointer is a `word` of an `address`.
extern const Property memory_as_words;

/// There is no fence, and each atomic is relaxed.
extern const Property relaxed_atomics;

// --- Numbers ---

extern const Property no_f64;
extern const Property no_i64;
extern const Property no_opaque_zero;

}  // namespace kiln::passes
