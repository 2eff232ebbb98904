#include "runtime/streams/lease.hpp"

#include <algorithm>
#include <utility>

#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

Lease::Lease(Stream& home, std::size_t bytes)
    : pool_(home.device().pool),
      piece_(pool_.take(bytes, *home.progress())),
      streams_overlap_(home.device().engine->queues_overlap()),
      home_(home.weak_from_this()),
      home_progress_(home.progress()) {
  for (const Submission& user : piece_.users) {
    if (!user.is_done()) ready_after_ = user.number;
  }
  piece_.users.clear();
}

Lease::~Lease() {
  if (streams_overlap_) {
    piece_.users.push_back({home_progress_, home_progress_->submitted});
    for (const auto& guest : guests_) {
      if (const auto progress = guest.lock()) piece_.users.push_back({guest, progress->submitted});
    }
  }
  pool_.give_back(std::move(piece_), !is_exposed_);
}

void Lease::clear(Stream& home, std::size_t bytes) {
  OpenDevice& device = home.device();
  if (piece_.is_new && device.engine->allocates_zeros()) return;
  // The clearing queue costs more, but spares other streams a wait for all of this one's work.
  if (streams_overlap_ && ready_after_ == 0 && (piece_.is_new || device.stream_count > 1)) {
    device.clearing.clear(memory(), bytes);
    // An empty submission makes the stream wait for the clearing now, since other code may give the
    // next work straight to the native queue.
    home.submit_now([](Queue&) {});
    return;
  }
  home.submit_now([&](Queue& queue) {
    queue.zero(memory(), 0, bytes);
    ready_after_ = home_progress_->submitted;
  });
}

void Lease::admit(Stream& stream) {
  if (!streams_overlap_ || stream.progress() == home_progress_) return;
  const std::lock_guard lock(mutex_);
  const auto is_this = [&](const auto& guest) { return guest.lock() == stream.progress(); };
  if (std::ranges::any_of(guests_, is_this)) return;
  if (const auto ready = mark_readiness()) {
    stream.submit_now([&](Queue& queue) { queue.wait_for(*ready); });
  }
  std::erase_if(guests_, [](const auto& guest) { return guest.expired(); });
  guests_.push_back(stream.progress());
}

void Lease::expose() {
  if (!streams_overlap_) return;
  const std::lock_guard lock(mutex_);
  if (is_exposed_) return;
  if (const auto ready = mark_readiness()) ready->wait();
  is_exposed_ = true;
}

std::unique_ptr<Marker> Lease::mark_readiness() const {
  std::unique_ptr<Marker> marker;
  if (home_progress_->done >= ready_after_) return marker;
  if (const auto home = home_.lock())
    home->submit_now([&](Queue& queue) { marker = queue.mark(); });
  return marker;
}

}  // namespace kiln::runtime
