#include "runtime/streams/buffer_use.hpp"

#include "runtime/memory/arrivals.hpp"
#include "runtime/streams/lease.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

BufferUse::BufferUse(Stream& stream, std::span<const SoughtBuffer> buffers,
                     std::span<const Touch> touches, Order order, Arrivals arrivals)
    : stream_(stream), buffers_(buffers), order_(order) {
  Recorder* recorder = Recorder::of(stream);
  if (recorder != nullptr) {
    recorder->use(buffers, touches);
    buffers_ = {};
  }
  if (order == Order::of_stream && stream.checks_order()) touches_ = touches;
  for (const auto& [handle, buffer] : buffers) {
    if (!buffer || !buffer->memory) continue;
    if (buffer->holds_parameters && recorder == nullptr) refuse_parameter();
    if (arrivals == Arrivals::finished_first) finish_arrivals(buffer->memory.get());
    if (Lease* lease = buffer->users->lease()) lease->admit(stream);
    if (recorder != nullptr) continue;
    if (!touches_.empty()) buffer->users->check_order(stream, handle, touches_);
    if (order == Order::of_buffers) buffer->users->follow_guests(stream);
    buffer->users->admit(stream);
  }
  point_ = stream.timeline()->next();
}

void BufferUse::finish() const {
  for (const auto& [handle, buffer] : buffers_) {
    if (!buffer || !buffer->memory) continue;
    if (!touches_.empty()) buffer->users->remember({stream_.timeline(), point_}, handle, touches_);
    if (order_ == Order::of_buffers) buffer->users->lead_guests(stream_);
    buffer->users->note_use(stream_);
  }
}

}  // namespace kiln::runtime
