#include "mpi/split_memory.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/memory/split_mark.hpp"
#include "runtime/regions/extents.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {
namespace {

Shape checked(const Shape& extent, std::size_t element_size) {
  if (runtime::count_bytes(extent, element_size)) return extent;
  throw OutOfMemory(format("cannot allocate {} elements of {} bytes: no address is that large",
                           runtime::describe_extent(extent), element_size));
}

std::int64_t checked_halo(std::int64_t halo) {
  if (halo >= 0) return halo;
  throw InvalidArgument(format("a halo cannot be negative, and this one is {}", halo));
}

std::int64_t bytes_in_slice(Shape extent, std::size_t element_size) {
  last_axis(extent) = std::min<std::int64_t>(last_axis(extent), 1);
  return static_cast<std::int64_t>(*runtime::count_bytes(extent, element_size));
}

}  // namespace

SplitMemory::SplitMemory(std::shared_ptr<Rank> rank, const Shape& extent, std::size_t element_size,
                         const Split& split)
    : rank_(std::move(rank)),
      extent_(checked(extent, element_size)),
      partition_(last_axis(extent), rank_->count(), split.counts),
      halo_(checked_halo(split.halo)),
      element_size_(static_cast<std::int64_t>(element_size)),
      slice_bytes_(bytes_in_slice(extent, element_size)),
      bytes_(rank_->gpu().allocate<std::byte>(held().count * slice_bytes_)) {
  rank_->together(
      format("allocated {} elements of {} bytes, with a halo of {}, split as {}",
             runtime::describe_extent(extent), element_size, halo_, partition_.describe()),
      {}, [] {});
  name_ = format("split buffer {}", ++rank_->latest_buffer_number);
  plan_halos();
  rank_->buffers.emplace(whole_handle(), this);
}

SplitMemory::~SplitMemory() { rank_->buffers.erase(whole_handle()); }

/// A halo that is wider than a neighbour's share reaches further ranks too.
void SplitMemory::plan_halos() {
  for (int peer = 0; peer < rank_->count(); ++peer) {
    if (peer == rank_->number()) continue;
    const auto add = [&](Message::Kind kind, Share slices) {
      if (slices.count != 0) halo_messages_.push_back({kind, peer, bytes_of(slices)});
    };
    add(Message::receive, common_to(held(), partition_.share(peer)));
    add(Message::send, common_to(own(), partition_.share_with_halos(peer, halo_)));
  }
}

View<std::byte> SplitMemory::bytes_of(Share slices) {
  return bytes_.view().subview((slices.first - held().first) * slice_bytes_,
                               slices.count * slice_bytes_);
}

std::uint64_t SplitMemory::whole_handle() const {
  return ViewAccess::origin(bytes_.view()).handle | runtime::split_mark;
}

ViewOrigin SplitMemory::localized(ViewOrigin origin) const {
  return {origin.handle & ~runtime::split_mark, origin.offset - held().first * slice_bytes_};
}

void SplitMemory::add_halo_messages(std::vector<Message>& messages) {
  const bool has_changed = std::exchange(is_written_, false) || is_exposed_;
  for (Message message : halo_messages_) {
    if (message.kind == Message::send && !has_changed) message.kind = Message::unchanged;
    messages.push_back(message);
  }
}

}  // namespace kiln::mpi::detail
