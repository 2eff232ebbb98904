#include "kiln/accelerator.hpp"

#include "runtime/streams/stream.hpp"

namespace kiln {

std::int64_t Accelerator::pooled_bytes() const {
  return static_cast<std::int64_t>(stream().device().pool.spare_bytes());
}

void Accelerator::trim_pool() { stream().device().pool.trim(); }

}  // namespace kiln
