// Copies between two accelerators, once they have been checked.
#pragma once

#include "kiln/task.hpp"
#include "runtime/copies/copy_end.hpp"

namespace kiln::runtime {

/// The regions have one extent, which is not empty. It returns once the target's stream has all the
/// work, which may mean a wait for the source's.
void copy_between(const CopyEnd& to, const CopyEnd& from);

/// The same with no wait. The task finishes when the elements are in place.
Task<> copy_between_async(const CopyEnd& to, const CopyEnd& from);

}  // namespace kiln::runtime
