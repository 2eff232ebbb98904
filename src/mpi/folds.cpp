// What the ranks tell each other in a reduction, a scan or a histogram.
#include <utility>

#include "kiln/error.hpp"
#include "mpi/split_memory.hpp"
#include "runtime/regions/extents.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {

AlgorithmCall::AlgorithmCall(Rank& own_rank, const char* name,
                             std::vector<const SplitHandle*> arguments, std::string details)
    : rank(own_rank), buffers(std::move(arguments)), particulars(std::move(details)) {
  const auto describe = [](const SplitMemory& memory) {
    return format("{} has an extent of {}, split as {}", memory.name(),
                  runtime::describe_extent(memory.extent()), memory.partition().describe());
  };
  const SplitMemory& first = buffers.front()->get();
  for (const SplitHandle* buffer : buffers) {
    const SplitMemory& memory = buffer->get();
    if (&memory.rank() != &rank) {
      throw InvalidArgument(
          format("{}: a split buffer belongs to another call of kiln::mpi::run", name));
    }
    if (memory.extent().axes != first.extent().axes || memory.partition() != first.partition()) {
      throw InvalidArgument(
          format("{}: {}, but {}. Allocate them alike", name, describe(first), describe(memory)));
    }
  }
  const auto name_of = [](const SplitHandle* buffer) { return buffer->get().name(); };
  description = format("called {} on {}", name, join(buffers, " and ", name_of));
}

std::vector<std::byte> totals_before(const AlgorithmCall& call, std::span<const std::byte> total,
                                     int end) {
  const std::vector<std::byte> all = call.rank.together(call.description, call.particulars, [&] {
    return call.rank.communicator().gather_all(total);
  });
  const SplitMemory& memory = call.buffers.front()->get();
  std::vector<std::byte> totals;
  for (int peer = 0; peer < end; ++peer) {
    if (memory.partition().share(peer).count * memory.slice_bytes() == 0) continue;
    const auto one = std::span(all).subspan(peer * total.size(), total.size());
    totals.insert(totals.end(), one.begin(), one.end());
  }
  return totals;
}

void broadcast(const AlgorithmCall& call, std::span<std::byte> bytes) {
  call.rank.together(call.description + ", and awaits its result", call.particulars,
                     [&] { call.rank.communicator().broadcast(bytes); });
}

void add_up(const AlgorithmCall& call, std::span<std::uint64_t> counts, std::uint64_t largest) {
  const std::int64_t size = *runtime::count_indices(call.buffers.front()->get().extent());
  if (std::cmp_greater(size, largest)) {
    throw InvalidArgument(
        format("histogram: bins that count up to {} cannot count {} elements. Use 64 bits", largest,
               size));
  }
  call.rank.together(format("{}, with {} bins", call.description, counts.size()), call.particulars,
                     [&] { call.rank.communicator().add_up(counts); });
}

}  // namespace kiln::mpi::detail
