#pragma once

#include <memory>

#include "kiln/detail/transfer_types.hpp"
#include "runtime/streams/buffer_use.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

/// One side of a copy, with the stream that is given its work.
struct CopyEnd {
  std::shared_ptr<Stream> stream;
  std::shared_ptr<const Allocation> buffer;
  detail::Region region;
  detail::WorkOrder order = detail::WorkOrder::of_stream;

  SoughtBuffer sought() const { return {region.origin.handle, buffer}; }
};

/// The BufferUse of one side alone.
class EndUse {
 public:
  EndUse(const CopyEnd& end, Action::Kind kind,
         BufferUse::Arrivals arrivals = BufferUse::Arrivals::finished_first)
      : buffer_(end.sought()),
        touch_{end.region, kind},
        use_(*end.stream, {&buffer_, 1}, {&touch_, 1}, end.order, arrivals) {}
  EndUse(const EndUse&) = delete;
  EndUse& operator=(const EndUse&) = delete;
  ~EndUse() = default;

  void finish() const { use_.finish(); }

 private:
  SoughtBuffer buffer_;
  Touch touch_;
  BufferUse use_;
};

}  // namespace kiln::runtime
