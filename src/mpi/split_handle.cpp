// What a SplitBuffer does.
#include "kiln/mpi/detail/split_handle.hpp"

#include <utility>

#include "kiln/error.hpp"
#include "mpi/split_memory.hpp"
#include "runtime/regions/extents.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {
namespace {

Block block_of(SplitMemory& memory, Share slices) {
  Block block{ViewAccess::origin(memory.bytes_of(slices)), memory.extent()};
  last_axis(block.extent) = slices.count;
  return block;
}

void check_rank(const SplitMemory& memory, int rank) {
  const int count = memory.rank().count();
  if (rank >= 0 && rank < count) return;
  throw InvalidArgument(format("there is no rank {}: they go from 0 to {}", rank, count - 1));
}

/// Moves each rank's share to or from its place in `all`, on the root. `kind` is what the root
/// does.
void move_shares(SplitMemory& memory, std::byte* all, int root, Message::Kind kind) {
  Rank& rank = memory.rank();
  const View<std::byte> own = memory.bytes_of(memory.own());
  const bool scatters = kind == Message::send;
  if (rank.number() != root) {
    return Exchange(rank, {{scatters ? Message::receive : Message::send, root, own}}).finish();
  }
  const auto place_of = [&](int peer) {
    const auto [first, count] = memory.partition().share(peer);
    return std::span(all + first * memory.slice_bytes(), count * memory.slice_bytes());
  };
  std::vector<Message> messages;
  for (int peer = 0; peer < rank.count(); ++peer) {
    if (peer != root) messages.push_back({.kind = kind, .peer = peer, .on_host = place_of(peer)});
  }
  Exchange(rank, std::move(messages)).finish();
  scatters ? rank.gpu().copy(place_of(root), own) : rank.gpu().copy(own, place_of(root));
}

}  // namespace

SplitHandle::SplitHandle(const std::shared_ptr<Rank>& rank, const Shape& extent,
                         std::size_t element_size, const Split& split)
    : memory_(std::make_shared<SplitMemory>(rank, extent, element_size, split)) {}

SplitMemory& SplitHandle::get() const {
  if (memory_) return *memory_;
  throw InvalidArgument("a split buffer holds nothing: it was moved from, or never given a value");
}

int SplitHandle::rank() const { return get().rank().number(); }

Share SplitHandle::share(int rank) const {
  check_rank(get(), rank);
  return get().partition().share(rank);
}

Block SplitHandle::whole() const { return {{get().whole_handle(), 0}, get().extent()}; }

Block SplitHandle::own() const { return block_of(get(), get().own()); }

Block SplitHandle::own_with_halos() const { return block_of(get(), get().held()); }

void SplitHandle::note_write() const { get().note_write(); }

void SplitHandle::expose() const { get().expose(); }

void SplitHandle::scatter(const void* from, std::size_t count, int root) const {
  SplitMemory& memory = get();
  check_rank(memory, root);
  const std::int64_t size = *runtime::count_indices(memory.extent());
  if (root == rank() && std::cmp_not_equal(count, size)) {
    throw InvalidArgument(
        format("cannot scatter {} elements to a split buffer of {}", count, size));
  }
  memory.rank().together(format("scattered {} from rank {}", memory.name(), root), {}, [&] {
    memory.note_write();
    move_shares(memory, static_cast<std::byte*>(const_cast<void*>(from)), root, Message::send);
  });
}

void SplitHandle::gather(void* to, int root) const {
  SplitMemory& memory = get();
  Rank& rank = memory.rank();
  rank.gpu().synchronize();
  const bool to_all = root == every_rank;
  const std::string where = to_all ? "every rank" : format("rank {}", root);
  rank.together(format("gathered {} to {}", memory.name(), where), {}, [&] {
    const auto all = static_cast<std::byte*>(to);
    move_shares(memory, all, to_all ? 0 : root, Message::receive);
    if (!to_all) return;
    rank.communicator().broadcast(
        std::span(all, memory.partition().length() * memory.slice_bytes()));
  });
}

void SplitHandle::exchange_halos() const {
  SplitMemory& memory = get();
  const auto exchange = [&](RollCall& roll_call) {
    roll_call.finish();
    std::vector<Message> messages;
    memory.add_halo_messages(messages);
    Exchange(memory.rank(), std::move(messages)).finish();
  };
  memory.rank().beside_neighbours("exchanged the halos of " + memory.name(), {}, exchange);
}

std::int64_t count_on_first_rank(Rank& rank, std::int64_t count) {
  rank.together("scattered a range to a new buffer", {}, [&] {
    rank.communicator().broadcast(std::as_writable_bytes(std::span(&count, 1)));
  });
  return count;
}

}  // namespace kiln::mpi::detail
