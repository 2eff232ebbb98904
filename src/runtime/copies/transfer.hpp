// Copies of a view's elements, once they have been checked.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "kiln/detail/transfer_types.hpp"
#include "runtime/copies/pending_downloads.hpp"
#include "runtime/regions/copy_plan.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

std::size_t size_of(const detail::Region& region);
std::size_t bytes_in(const detail::Region& region);

/// One side of a copy on the device.
struct Place {
  Memory& memory;
  std::size_t offset;
  Strides strides;
};

Place place_of(const detail::Region& region, Memory& memory);
void copy_on_device(Queue& queue, const Place& to, const Place& from, const detail::Region& shape);
void copy_on_host(void* to, const void* from, const StridedCopy& copy);

inline constexpr BlockingCall blocking_download{"A copy to the host",
                                                "download_async() or copy_async()"};

/// A copy between the host, where the elements lie row by row, and a region that is not empty. If
/// the device's axes lie in another order, the elements are reordered on the host, since they would
/// otherwise cross the bus one at a time.
class Transfer {
 public:
  Transfer(Stream& stream, Memory& memory, const detail::Region& region);

  void upload(const void* from) const;
  void download(void* to) const;

  /// As StreamHandle's `write_async` and `read_async`.
  std::shared_ptr<const Checkpoint> start_upload(const void* from) const;
  struct Started {
    std::shared_ptr<const Checkpoint> end;
    std::weak_ptr<Download> download;  ///< Gone once it has arrived.
  };
  Started start_download(void* to, std::function<void()> then) const;

 private:
  using Write = decltype(&Queue::write);

  bool reorders() const { return by_rows_ != on_bus_; }
  std::span<const std::byte> host_side(const void* start) const;
  StridedCopy between(const Strides& to, const Strides& from) const;

  /// Whether the device can work on the host's side where it is.
  bool is_in_reach(const PinnedAllocation* pinned) const;
  void stage(std::byte* staging, const void* rows) const;
  void send(Queue& queue, Write write, const void* from) const;
  void receive(Queue& queue, void* to) const;

  /// The downloads into `from` whose bytes an upload must take from their twins. Of the others, it
  /// holds the stream behind those that the device can order, and waits for the rest.
  Downloads settle_downloads(const void* from, bool reads_in_order) const;
  void upload_with_twins(const void* from, const Downloads& downloads) const;
  /// Waits for earlier downloads into `to`, so that they cannot overwrite a later one's bytes.
  void wait_for_staged_downloads(const void* to) const;
  std::shared_ptr<Memory> allocate_twin() const;

  Stream& stream_;
  detail::Region region_;
  Place place_;
  Strides by_rows_;
  Strides on_bus_;
};

}  // namespace kiln::runtime
