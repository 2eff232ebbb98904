// Copies between two accelerators, once they have been checked.
#pragma once

#include <memory>

#include "kiln/detail/transfer_types.hpp"
#include "kiln/task.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

/// One side of a copy, with the stream whose work it is in order with.
struct CopyEnd {
  std::shared_ptr<Stream> stream;
  std::shared_ptr<const Allocation> buffer;
  detail::Region region;
};

/// The regions have one extent, which is not empty. It returns once the target's stream has all the
/// work, which may mean a wait for the source's.
void copy_between(const CopyEnd& to, const CopyEnd& from);

/// The same with no wait. The task finishes when the elements are in place.
Task<> copy_between_async(const CopyEnd& to, const CopyEnd& from);

}  // namespace kiln::runtime
