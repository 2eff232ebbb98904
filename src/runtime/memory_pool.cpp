#include "runtime/memory_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/bits.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// Each allocation may look through them all.
constexpr std::size_t most_spares = 4096;

/// Other code in the process may need the memory, and cannot ask for it back.
std::size_t most_spare_bytes(Engine& engine, const DeviceProperties& device) {
  if (!engine.wants_pool()) return 0;
  // Where there is a packer, the device tells only the size of its largest buffer.
  const std::int64_t share = device.memory_bytes / (engine.packer() != nullptr ? 2 : 8);
  return std::clamp<std::uint64_t>(share, 256 * mebibyte, 2048 * mebibyte);
}

struct Pools {
  std::mutex mutex;
  std::vector<MemoryPool*> all;
};

Pools& pools() {
  // Never destroyed, since a user's global may hold an accelerator.
  static auto* const instance = new Pools;
  return *instance;
}

bool is_free_for(const MemoryPool::Piece& piece, const Progress& stream) {
  return std::ranges::all_of(piece.users, [&](const Turn& user) {
    return user.stream.lock().get() == &stream || user.is_done();
  });
}

}  // namespace

bool Turn::is_done() const {
  const auto progress = stream.lock();
  return !progress || progress->done >= number;
}

MemoryPool::MemoryPool(Engine& engine, const DeviceProperties& device)
    : engine_(engine),
      most_spare_bytes_(most_spare_bytes(engine, device)),
      keeps_sizes_exact_(engine.packer() != nullptr) {
  const std::lock_guard lock(pools().mutex);
  pools().all.push_back(this);
}

MemoryPool::~MemoryPool() {
  const std::lock_guard lock(pools().mutex);
  std::erase(pools().all, this);
}

void MemoryPool::empty_all() {
  const std::lock_guard lock(pools().mutex);
  for (MemoryPool* pool : pools().all) {
    if (pool->spare_bytes() != 0) pool->trim();
    pool->engine_.finish_freeing();
  }
}

MemoryPool::Piece MemoryPool::take(std::size_t bytes, const Progress& stream) {
  Piece piece = take_spare(rounded(bytes), stream);
  if (!piece.memory) piece = make_piece(bytes);
  const std::lock_guard lock(mutex_);
  used_bytes_ += piece.bytes;
  peak_used_bytes_ = std::max(peak_used_bytes_, used_bytes_);
  return piece;
}

/// So that a buffer which grows a little at a time mostly fits where it was.
std::size_t MemoryPool::rounded(std::size_t bytes) const {
  if (keeps_sizes_exact_ || bytes > most_spare_bytes_) return bytes;
  return round_up(bytes, std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 256, 2 * mebibyte));
}

MemoryPool::Piece MemoryPool::take_spare(std::size_t bytes, const Progress& stream) {
  const std::size_t most_unused = keeps_sizes_exact_ ? 0 : bytes / 4;
  const std::lock_guard lock(mutex_);
  // The latest is the likeliest to be in a cache.
  for (auto spare = spares_.end(); spare != spares_.begin();) {
    --spare;
    if (spare->bytes < bytes || spare->bytes - bytes > most_unused) continue;
    if (!is_free_for(*spare, stream)) continue;
    Piece piece = std::move(*spare);
    spares_.erase(spare);
    spare_bytes_ -= piece.bytes;
    return piece;
  }
  return {};
}

MemoryPool::Piece MemoryPool::make_piece(std::size_t bytes) {
  const std::size_t ample = rounded(bytes);
  if (ample <= most_spare_bytes_) shed(ample);
  try {
    return {engine_.allocate(ample), ample, generation_};
  } catch (const OutOfMemory&) {
    empty_all();
    return {engine_.allocate(bytes), bytes, generation_};
  }
}

void MemoryPool::give_back(Piece piece, bool may_keep) {
  may_keep = may_keep && piece.bytes <= most_spare_bytes_ && piece.memory->is_as_allocated();
  {
    const std::lock_guard lock(mutex_);
    used_bytes_ -= piece.bytes;
    if (!may_keep || piece.generation != generation_) return;
    spare_bytes_ += piece.bytes;
    piece.is_new = false;
    spares_.push_back(std::move(piece));
  }
  shed(0);
}

void MemoryPool::shed(std::size_t coming) {
  for (;;) {
    Piece oldest;  // Freed after the lock, since that may wait for the device.
    const std::lock_guard lock(mutex_);
    // Whatever the sizes, the pool holds little more than twice what the program ever needed.
    const std::uint64_t used = std::uint64_t{used_bytes_} + coming;
    const std::uint64_t allowance =
        2 * std::max<std::uint64_t>(peak_used_bytes_, used) + 16 * mebibyte - used;
    if (spare_bytes_ <= std::min<std::uint64_t>(allowance, most_spare_bytes_) &&
        spares_.size() <= most_spares) {
      return;
    }
    oldest = std::move(spares_.front());
    spares_.pop_front();
    spare_bytes_ -= oldest.bytes;
  }
}

std::size_t MemoryPool::spare_bytes() const {
  const std::lock_guard lock(mutex_);
  return spare_bytes_;
}

void MemoryPool::trim() {
  std::deque<Piece> freed;
  const std::lock_guard lock(mutex_);
  freed.swap(spares_);
  spare_bytes_ = 0;
  peak_used_bytes_ = used_bytes_;
  ++generation_;
}

}  // namespace kiln::runtime
