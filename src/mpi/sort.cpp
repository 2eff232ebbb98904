// The middle of a sort. Before it, each rank sorts its own keys, and after it, those it received.
//
// A sample sort would leave shares of any size. Here the key at each boundary between two shares is
// found exactly, a digit at a time, so every rank ends with as many elements as it began with.
#include <algorithm>
#include <numeric>
#include <utility>

#include "mpi/split_memory.hpp"

namespace kiln::mpi::detail {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digits = 1 << digit_bits;

/// Narrows down the key at a boundary. The candidates are the keys that start with `prefix`.
struct Search {
  std::uint64_t place;  ///< How many elements lie before the boundary.
  std::uint64_t prefix = 0;
  std::uint64_t all_below = 0;   ///< How many keys are less than the candidates.
  std::int64_t own_below = 0;    ///< The same of this rank's.
  std::int64_t own_through = 0;  ///< With its candidates.

  /// The counts are of the keys that have each digit next, or are less.
  void choose_digit(int shift, std::span<const std::int64_t> own,
                    std::span<const std::uint64_t> all) {
    const std::size_t digit = std::ranges::lower_bound(all, place) - all.begin();
    prefix |= std::uint64_t{digit} << shift;
    own_through = own[digit];
    if (digit == 0) return;
    own_below = own[digit - 1];
    all_below = all[digit - 1];
  }
};

void find_keys(const Communicator& communicator, std::span<Search> searches, int width,
               const CountUpTo& count_up_to) {
  for (int shift = width - digit_bits; shift >= 0; shift -= digit_bits) {
    const std::uint64_t low_bits = (std::uint64_t{1} << shift) - 1;
    std::vector<std::uint64_t> limits;
    for (const Search& search : searches) {
      for (std::uint64_t digit = 0; digit < digits; ++digit) {
        limits.push_back(search.prefix | digit << shift | low_bits);
      }
    }
    const std::vector<std::int64_t> own = count_up_to(limits);
    std::vector<std::uint64_t> all(own.begin(), own.end());
    communicator.add_up(all);
    for (std::size_t index = 0; index < searches.size(); ++index) {
      searches[index].choose_digit(shift, std::span(own).subspan(index * digits, digits),
                                   std::span(all).subspan(index * digits, digits));
    }
  }
}

/// How many of this rank's sorted keys belong to each rank.
std::vector<std::int64_t> count_for_each_rank(const SplitMemory& keys, int width,
                                              const CountUpTo& count_up_to) {
  const Communicator& communicator = keys.rank().communicator();
  const std::int64_t in_slice = keys.slice_bytes() / keys.element_size();
  const std::int64_t own_size = keys.own().count * in_slice;
  std::vector<Search> searches;
  for (int peer = 1; peer < communicator.size(); ++peer) {
    searches.push_back({as_unsigned(keys.partition().share(peer).first * in_slice)});
  }
  find_keys(communicator, searches, width, count_up_to);

  // Keys that equal the one at a boundary fill the places before it in the order of their ranks.
  std::vector<std::uint64_t> earlier_ties(searches.size());
  std::ranges::transform(searches, earlier_ties.begin(), [](const Search& search) {
    return search.own_through - search.own_below;
  });
  communicator.add_up_earlier(earlier_ties);
  std::vector<std::int64_t> cuts(communicator.size(), own_size);
  for (std::size_t index = 0; index < searches.size(); ++index) {
    const Search& search = searches[index];
    const auto room =
        static_cast<std::int64_t>(search.place - search.all_below - earlier_ties[index]);
    cuts[index] = std::clamp(search.own_below + room, search.own_below, search.own_through);
  }
  std::adjacent_difference(cuts.begin(), cuts.end(), cuts.begin());
  return cuts;
}

/// The counts are of elements, for each rank.
void move_runs(SplitMemory& memory, std::span<const std::int64_t> sent,
               std::span<const std::int64_t> received) {
  Rank& rank = memory.rank();
  View<std::byte> to = memory.bytes_of(memory.own());
  auto before = rank.gpu().allocate_for_overwrite<std::byte>(to.size());
  rank.gpu().copy(to, before);
  View<std::byte> from = before.view();
  const auto take = [&](View<std::byte>& rest, std::int64_t count) {
    const std::int64_t bytes = count * memory.element_size();
    return std::exchange(rest, rest.subview(bytes)).subview(0, bytes);
  };
  std::vector<Message> messages;
  for (int peer = 0; peer < rank.count(); ++peer) {
    const View<std::byte> outgoing = take(from, sent[peer]);
    const View<std::byte> incoming = take(to, received[peer]);
    if (peer == rank.number()) {
      rank.gpu().copy(outgoing, incoming);
    } else {
      messages.push_back({Message::receive, peer, incoming});
      messages.push_back({Message::send, peer, outgoing});
    }
  }
  Exchange(rank, std::move(messages)).finish();
}

}  // namespace

std::vector<std::int64_t> deal_out(const AlgorithmCall& call, int width,
                                   const CountUpTo& count_up_to) {
  if (call.rank.count() == 1) return {};
  return call.rank.together(call.description, call.particulars, [&] {
    const auto sent = count_for_each_rank(call.buffers.front()->get(), width, count_up_to);
    auto received = call.rank.communicator().all_to_all(sent);
    for (const SplitHandle* buffer : call.buffers) move_runs(buffer->get(), sent, received);
    std::erase(received, 0);
    std::partial_sum(received.begin(), received.end(), received.begin());
    return received;
  });
}

}  // namespace kiln::mpi::detail
