#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/ordering/progress.hpp"
#include "runtime/ordering/timeline.hpp"
#include "runtime/regions/touch.hpp"

namespace kiln::runtime {

class Lease;
class Stream;

/// Which streams have work on one buffer. The stream that made it is its home, and any other is a
/// guest. Any thread may use it, with no stream locked.
class BufferUsers {
 public:
  BufferUsers(Stream& home, Lease* lease);

  /// Null once the home stream is gone. The user's Buffer keeps it.
  std::shared_ptr<Stream> home() const { return home_share_.lock(); }
  /// Null unless the memory is from the pool. The buffer's share of that memory keeps it.
  Lease* lease() const { return lease_; }

  /// Comes after a stream has been given work on the buffer.
  void note_use(Stream& stream) {
    if (&stream != home_) note_guest(stream);
  }

  /// These come before and after the buffer's own download or upload, which is in order with all
  /// streams' work on it.
  void follow_guests(Stream& home);
  void lead_guests(Stream& leader);

  /// Comes before any stream's work on it, and holds that behind the latest such copy.
  void admit(Stream& stream);

  /// For checked mode. Both pass over touches of other buffers than `handle`. Throws
  /// InvalidArgument if one conflicts with work of another stream that `stream` does not follow.
  void check_order(Stream& stream, std::uint64_t handle, std::span<const Touch> touches);
  void remember(const Moment& moment, std::uint64_t handle, std::span<const Touch> touches);

  /// Names the layout that the pointers in it belong to, if any. See launches/pointer_spaces.hpp.
  std::atomic<std::uint64_t> pointer_space = 0;

  /// For a mirror's buffer: the launches that may have written to it, and a bit for any that may be
  /// replayed.
  std::atomic<std::uint64_t> mirror_writes = 0;
  static constexpr std::uint64_t recorded_write = std::uint64_t{1} << 63;

 private:
  struct Guest {
    std::weak_ptr<Stream> stream;
    Moment moment;
  };

  struct Work {
    Moment moment;
    std::vector<Touch> touches;
  };

  void note_guest(Stream& guest);

  const Stream* home_;
  Lease* lease_;
  std::weak_ptr<Stream> home_share_;
  std::mutex mutex_;
  std::vector<Guest> guests_;
  std::deque<Work> history_;

  /// The stream of the latest copy that guests must follow. Null once that is known to be done.
  std::atomic<const Stream*> leader_ = nullptr;
  std::weak_ptr<Stream> leader_share_;
  Submission lead_;
  std::shared_ptr<const Marker> lead_marker_;  ///< After `lead_`. Null until needed.
};

}  // namespace kiln::runtime
