#include "backends/cuda/reclaimer.hpp"

#include <algorithm>

#include "backends/cuda/resources.hpp"

namespace kiln::cuda {
namespace {

// Other code in the process may need the memory, and cannot ask for it back.
constexpr std::size_t most_released_bytes = std::size_t{1} << 30;
// A small block takes more than its size, on the device and in the driver.
constexpr std::size_t most_released_blocks = 4096;

}  // namespace

void Reclaimer::watch(StreamHandle stream) {
  const std::lock_guard lock(mutex_);
  streams_.insert(stream);
}

void Reclaimer::forget(StreamHandle stream) {
  const std::lock_guard lock(mutex_);
  streams_.extract(stream);
}

void Reclaimer::release(Block block, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  released_.push_back(block);
  released_bytes_ += bytes;
  const bool is_too_much =
      released_bytes_ > most_released_bytes || released_.size() > most_released_blocks;
  if (is_too_much || is_idle()) free_all();
}

void Reclaimer::free_if_idle() {
  const std::lock_guard lock(mutex_);
  if (!released_.empty() && is_idle()) free_all();
}

bool Reclaimer::free_now() {
  const std::lock_guard lock(mutex_);
  return free_all();
}

bool Reclaimer::is_idle() const {
  return std::ranges::none_of(streams_, [&](StreamHandle stream) {
    return context_.call(api().query_stream, stream) == Status::not_ready;
  });
}

bool Reclaimer::free_all() {
  if (released_.empty()) return false;
  context_.call(api().synchronize_context);  // The driver does not promise that a free waits.
  for (const Block& block : released_) {
    if (const auto* address = std::get_if<Address>(&block)) context_.call(api().free, *address);
    if (const auto* pinned = std::get_if<void*>(&block)) context_.call(api().free_pinned, *pinned);
  }
  released_.clear();
  released_bytes_ = 0;
  return true;
}

}  // namespace kiln::cuda
