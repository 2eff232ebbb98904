#include "runtime/memory/memory_pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/bits.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// A limit, since each allocation may search all the spares.
constexpr std::size_t most_spares = 4096;
constexpr std::size_t most_turned_away = 256;

std::size_t usual_cap(Engine& engine, const DeviceProperties& device) {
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

}  // namespace

MemoryPool::MemoryPool(Engine& engine, const DeviceProperties& device, Clock::duration patience)
    : engine_(engine),
      usual_cap_(usual_cap(engine, device)),
      patience_(patience),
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
  Streams awaited;
  Piece piece = take_spare(rounded(bytes), stream, awaited);
  if (!piece.memory && !awaited.empty()) {
    // A program that never waits would otherwise never get these pieces back.
    for (const auto& other : awaited) other->refresh();
    piece = take_spare(rounded(bytes), stream, awaited);
  }
  return piece.memory ? std::move(piece) : make_piece(bytes);
}

/// So that a buffer which grows a little at a time mostly fits where it was.
std::size_t MemoryPool::rounded(std::size_t bytes) const {
  if (keeps_sizes_exact_ || usual_cap_ == 0) return bytes;
  return round_up(bytes, std::clamp<std::size_t>(std::bit_floor(bytes) / 8, 256, 2 * mebibyte));
}

bool MemoryPool::fits(std::size_t bytes, std::size_t piece_bytes) const {
  return piece_bytes >= bytes && piece_bytes - bytes <= (keeps_sizes_exact_ ? 0 : bytes / 4);
}

MemoryPool::Piece MemoryPool::take_spare(std::size_t bytes, const Progress& stream,
                                         Streams& awaited) {
  const auto is_in_the_way = [&](const Submission& user) {
    auto other = user.stream.lock();
    if (!other || other.get() == &stream || other->done >= user.number) return false;
    if (std::ranges::find(awaited, other) == awaited.end()) awaited.push_back(std::move(other));
    return true;
  };
  const std::lock_guard lock(mutex_);
  // The latest is the likeliest to be in a cache.
  for (auto spare = spares_.end(); spare != spares_.begin();) {
    --spare;
    if (!fits(bytes, spare->bytes) || std::ranges::count_if(spare->users, is_in_the_way) > 0)
      continue;
    Piece piece = std::move(*spare);
    spares_.erase(spare);
    spare_bytes_ -= piece.bytes;
    count_as_used(piece);
    return piece;
  }
  return {};
}

MemoryPool::Piece MemoryPool::make_piece(std::size_t bytes) {
  const std::size_t ample = rounded(bytes);
  raise_cap_if_missed(ample);
  shed(ample);
  Piece piece;
  try {
    piece = {engine_.allocate(ample), ample, generation_};
  } catch (const OutOfMemory&) {
    empty_all();
    piece = {engine_.allocate(bytes), bytes, generation_};
  }
  const std::lock_guard lock(mutex_);
  count_as_used(piece);
  return piece;
}

void MemoryPool::raise_cap_if_missed(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto missed =
      std::ranges::find_if(turned_away_, [&](std::size_t size) { return fits(bytes, size); });
  if (missed == turned_away_.end()) return;
  cap_ += *missed;
  turned_away_.erase(missed);
}

void MemoryPool::count_as_used(const Piece& piece) {
  used_bytes_ += piece.bytes;
  peak_used_bytes_ = std::max(peak_used_bytes_, used_bytes_);
}

void MemoryPool::note_turned_away(std::size_t bytes) {
  if (turned_away_.size() == most_turned_away) turned_away_.erase(turned_away_.begin());
  turned_away_.push_back(bytes);
}

void MemoryPool::give_back(Piece piece, bool may_keep) {
  may_keep = may_keep && usual_cap_ != 0 && piece.memory->is_as_allocated();
  piece.is_new = false;
  piece.freed_at = Clock::now();
  {
    const std::lock_guard lock(mutex_);
    used_bytes_ -= piece.bytes;
    if (!may_keep || piece.generation != generation_) return;
    if (piece.bytes > cap_) return note_turned_away(piece.bytes);
    spare_bytes_ += piece.bytes;
    spares_.push_back(std::move(piece));
  }
  shed();
}

void MemoryPool::shed(std::size_t coming) {
  for (;;) {
    Piece excess;  // Freed after the lock, since that may wait for the device.
    const std::lock_guard lock(mutex_);
    excess = take_excess(coming);
    if (!excess.memory) return;
  }
}

MemoryPool::Piece MemoryPool::take_excess(std::size_t coming) {
  if (spares_.empty()) return {};
  Piece& oldest = spares_.front();
  // Whatever the sizes, the pool holds little more than twice what the program ever needed.
  const std::uint64_t used = std::uint64_t{used_bytes_} + coming;
  const std::uint64_t allowance =
      2 * std::max<std::uint64_t>(peak_used_bytes_, used) + 16 * mebibyte - used;
  if (spare_bytes_ > usual_cap_ && Clock::now() - oldest.freed_at >= patience_) {
    cap_ -= std::min<std::uint64_t>(cap_ - usual_cap_, oldest.bytes);
  } else if (spare_bytes_ <= allowance && spares_.size() <= most_spares) {
    if (spare_bytes_ <= cap_) return {};
    note_turned_away(oldest.bytes);
  }
  Piece excess = std::move(oldest);
  spares_.pop_front();
  spare_bytes_ -= excess.bytes;
  return excess;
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
  cap_ = usual_cap_;
  turned_away_.clear();
  peak_used_bytes_ = used_bytes_;
  ++generation_;
}

}  // namespace kiln::runtime
