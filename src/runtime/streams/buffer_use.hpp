#pragma once

#include <cstdint>
#include <span>

#include "runtime/memory/buffer_table.hpp"
#include "runtime/streams/buffer_users.hpp"

namespace kiln::runtime {

/// Is made just before a stream is given one launch or copy, and keeps that in order with the other
/// work on its buffers. If this thread is recording the stream, it is each replay that does so.
class BufferUse {
 public:
  using Order = detail::WorkOrder;

  /// What becomes of the copies from other accelerators that have yet to reach the buffers.
  enum class Arrivals : std::uint8_t { finished_first, left_under_way };

  /// `touches` matter only in checked mode, where a conflict throws InvalidArgument. Both lists
  /// must outlive this.
  BufferUse(Stream& stream, std::span<const SoughtBuffer> buffers, std::span<const Touch> touches,
            Order order = Order::of_stream, Arrivals arrivals = Arrivals::finished_first);

  /// Comes once the stream has the work, unless the call has waited for it too.
  void finish() const;

 private:
  Stream& stream_;
  std::span<const SoughtBuffer> buffers_;
  std::span<const Touch> touches_;
  Order order_;
  Timeline::Number point_;  ///< The first point of the timeline that covers the work.
};

}  // namespace kiln::runtime
