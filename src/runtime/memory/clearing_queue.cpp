#include "runtime/memory/clearing_queue.hpp"

namespace kiln::runtime {

void ClearingQueue::clear(Memory& memory, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!queue_) queue_ = engine_.create_queue();
  queue_->zero(memory, 0, bytes);
  latest_ = queue_->mark();
  ++count_;
}

void ClearingQueue::catch_up(Queue& queue, std::uint64_t& seen) {
  if (seen == count_) return;
  const std::lock_guard lock(mutex_);
  queue.wait_for(*latest_);
  seen = count_;
}

}  // namespace kiln::runtime
