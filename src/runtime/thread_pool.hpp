// The threads on which the host's back ends run kernels. They start on first use.
#pragma once

#include <cstdint>
#include <functional>

namespace kiln::runtime {

/// How many threads share a `parallel_for`: one for each core that this process may use.
int thread_count();

using RangeBody = std::function<void(std::int64_t begin, std::int64_t end)>;

/// Calls `body` for ranges that together cover [0, count) once, on the pool and the calling thread,
/// and returns when all are done. Each range but the last is a multiple of `grain` long. If a call
/// throws, ranges not yet begun are dropped and the first exception is rethrown. Any number of
/// threads may call this at once.
void parallel_for(std::int64_t count, const RangeBody& body, std::int64_t grain = 1);

}  // namespace kiln::runtime
