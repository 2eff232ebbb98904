// The host program has one thread in a page.
#include "runtime/thread_pool.hpp"

namespace kiln::runtime {

int thread_count() { return 1; }

void parallel_for(std::int64_t count, const RangeBody& body, std::int64_t /*grain*/) {
  if (count > 0) body(0, count);
}

}  // namespace kiln::runtime
