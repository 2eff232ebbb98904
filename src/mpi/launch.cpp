// A launch over an extent that the ranks share.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

#include "kiln/error.hpp"
#include "mpi/split_memory.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/trial.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::mpi::detail {
namespace {

/// A split buffer among a launch's arguments.
struct Use {
  SplitMemory* memory;
  std::ptrdiff_t writable_views;  ///< As far as is known: any in a struct or capture may be.
  std::vector<std::pair<std::size_t, std::int64_t>> views{};  ///< Their numbers, and their offsets.
};

/// Points each view of a split buffer at this rank's memory, wherever it lies in the arguments.
std::vector<Use> localize_views(Rank& rank, const ArgumentLayout& layout,
                                std::span<std::byte> arguments,
                                std::span<const std::uint64_t> read_only) {
  std::vector<Use> uses;
  for (std::size_t view = 0; view < layout.given_views(); ++view) {
    const std::uint32_t offset = layout.views[view];
    ViewOrigin origin;
    std::memcpy(&origin, &arguments[offset], sizeof origin);
    const auto found = rank.buffers.find(origin.handle);
    if (found == rank.buffers.end()) {
      // Checked here, since a mistake that the launch itself finds would abort every rank.
      if (origin.handle != 0)
        runtime::find_buffer(origin.handle, handle_of(rank.gpu()).get().device());
      continue;
    }
    SplitMemory* memory = found->second;
    auto use = std::ranges::find(uses, memory, &Use::memory);
    if (use == uses.end()) {
      use = uses.insert(use, {memory, -std::ranges::count(read_only, origin.handle)});
    }
    ++use->writable_views;
    use->views.emplace_back(view, origin.offset);
    origin = memory->localized(origin);
    std::memcpy(&arguments[offset], &origin, sizeof origin);
  }
  return uses;
}

/// How the ranks share the last axis.
Partition checked_partition(const Rank& rank, const KernelCall& call, const std::string& kernel,
                            std::span<const Use> uses) {
  const auto refuse = [&](const std::string& reason) {
    throw InvalidArgument(format("cannot launch '{}' over {}: {}", kernel,
                                 runtime::describe_extent(call.extent), reason));
  };
  if (!runtime::count_indices(call.extent)) refuse("that is more than 2^63 threads");
  if (!call.index.is_long && call.extent.axes[0] > std::numeric_limits<Index1D>::max()) {
    refuse("that is more than Index1D can hold. Make the kernel's first parameter a LongIndex1D");
  }
  if (uses.empty()) return {last_axis(call.extent), rank.count()};

  const SplitMemory& first = *uses.front().memory;
  for (const Use& use : uses) {
    const SplitMemory& memory = *use.memory;
    if (memory.partition().length() != last_axis(call.extent)) {
      refuse(
          format("{} has an extent of {}. Their last axes must be equal, since an index runs "
                 "where its slice is",
                 memory.name(), runtime::describe_extent(memory.extent())));
    }
    if (memory.partition() != first.partition()) {
      refuse(format("{} is split as {}, and {} as {}. Give them the same counts", first.name(),
                    first.partition().describe(), memory.name(), memory.partition().describe()));
    }
  }
  return first.partition();
}

/// The slices of a share that read no halo, and that no other rank has a copy of.
Share interior_of(Share own, std::int64_t length, std::span<const Use> uses) {
  std::int64_t halo = 0;
  for (const Use& use : uses) halo = std::max(halo, std::min(use.memory->halo(), own.count));
  return slices_between(own.first + (own.first > 0 ? halo : 0),
                        end_of(own) - (end_of(own) < length ? halo : 0));
}

/// The halos are out of date until they have been exchanged.
void note_held_bytes(std::span<HeldBytes> held, std::span<const Use> uses, bool with_halos) {
  for (const Use& use : uses) {
    const Share own = use.memory->own();
    const Share readable = with_halos ? use.memory->held() : own;
    for (const auto& [view, start] : use.views) {
      const auto byte = [&, offset = start](std::int64_t slice) {
        return slice * use.memory->slice_bytes() - offset;
      };
      held[view] = {byte(readable.first), byte(end_of(readable)), byte(own.first),
                    byte(end_of(own))};
    }
  }
}

}  // namespace

Split split_of(Rank& rank, const KernelCall& call, std::span<std::byte> arguments) {
  const KernelImage& kernel = runtime::registered(call.kernel).image;
  const std::vector<Use> uses = localize_views(rank, kernel.layout, arguments, {});
  return {.counts = checked_partition(rank, call, kernel.name, uses).counts()};
}

void launch(Rank& rank, const KernelCall& call, std::span<std::byte> arguments, std::int64_t& first,
            std::span<HeldBytes> held, std::span<const std::uint64_t> read_only) {
  const RegisteredKernel& registered = runtime::registered(call.kernel);
  const KernelImage& kernel = registered.image;
  const std::vector<Use> uses = localize_views(rank, kernel.layout, arguments, read_only);
  const Share own = checked_partition(rank, call, kernel.name, uses).share(rank.number());
  const Share interior = interior_of(own, last_axis(call.extent), uses);
  const std::array edges = interior.count == 0
                               ? std::array{own, Share{}}
                               : std::array{slices_between(own.first, interior.first),
                                            slices_between(end_of(interior), end_of(own))};

  const auto with_part = [&](Share slices, bool with_halos, auto use) {
    KernelCall part = call;
    last_axis(part.extent) = slices.count;
    if (std::ranges::min(part.extent.axes) == 0) return;
    first = slices.first;
    note_held_bytes(held, uses, with_halos);
    use(part);
  };
  const auto check = [&](const KernelCall& part) { runtime::check_halos(registered, part, first); };
  try {
    with_part(interior, false, check);
    for (const Share edge : edges) with_part(edge, true, check);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(format("cannot launch '{}': {}", kernel.name, error.what()));
  }

  const auto run = [&](const KernelCall& part) { handle_of(rank.gpu()).launch(part); };
  const auto run_all = [&](RollCall& roll_call) {
    std::vector<Message> messages;
    for (const Use& use : uses) use.memory->add_halo_messages(messages);
    Exchange exchange(rank, std::move(messages));
    with_part(interior, false, run);
    if (interior != own) rank.gpu().flush();
    roll_call.finish();
    exchange.finish();
    for (const Share edge : edges) with_part(edge, true, run);
  };

  std::string description =
      format("launched '{}' over {}", kernel.name, runtime::describe_extent(call.extent));
  for (const Use& use : uses) description += ", with " + use.memory->name();
  rank.beside_neighbours(description, kernel.type_name, run_all);
  for (const Use& use : uses) {
    if (use.writable_views > 0) use.memory->note_write();
  }
}

}  // namespace kiln::mpi::detail
