#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace kiln::runtime {

/// How far a stream has got. Each submission to its queue takes the next sequence number, from 1.
/// The Progress is destroyed only after all the stream's work is done, so a weak pointer to it that
/// has expired means the same as `done == submitted`.
class Progress {
 public:
  std::atomic<std::uint64_t> submitted = 0;  ///< The latest sequence number.
  std::atomic<std::uint64_t> done = 0;       ///< The latest that the host knows to have finished.

  /// Has the stream ask its device, without waiting. `done` may grow only at a later call.
  void refresh() const {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && ask_) ask_();
  }

  /// On return, the earlier function is no longer running.
  void refresh_with(std::function<void()> ask) {
    const std::lock_guard lock(mutex_);
    ask_ = std::move(ask);
  }

 private:
  mutable std::mutex mutex_;
  std::function<void()> ask_;
};

/// A stream's work up to a sequence number.
struct Submission {
  std::weak_ptr<const Progress> stream;
  std::uint64_t number = 0;

  bool is_done() const {
    const auto progress = stream.lock();
    return !progress || progress->done >= number;
  }
};

}  // namespace kiln::runtime
