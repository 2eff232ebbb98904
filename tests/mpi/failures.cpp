#include "mpi/failures.hpp"

#include <cstdlib>
#include <kiln/mpi.hpp>
#include <stdexcept>
#include <vector>

namespace kiln::testing {
namespace {

void check_index(Index1D index, View<int> values, int forbidden) {
  if (index == forbidden) std::abort();
  ++values[index];
}

int go_wrong(mpi::World& world, std::string_view name) {
  const auto is = [&](std::string_view way) {
    return name == way && world.rank() == world.size() - 1;
  };
  auto values = world.allocate<int>(is("other_extent") ? 101 : 100, {.halo = 1});
  auto spare = world.allocate<int>(100, {.halo = 1});
  if (is("exception")) throw std::runtime_error("the disk is on fire");
  if (is("return")) return 0;
  if (is("exit")) std::exit(0);
  if (is("no_memory")) static_cast<void>(world.accelerator().allocate<char>(std::int64_t{1} << 60));
  if (is("extra_call")) world.synchronize();
  for (int step = 0; step < 3; ++step) {
    const bool faults = is("fault") || is("caught_fault") || (is("last_fault") && step == 2);
    try {
      world.launch<check_index>(100, is("other_buffer") ? spare : values, faults ? 99 : -1);
    } catch (const KernelFault&) {
      if (!is("caught_fault")) throw;
    }
  }
  if (name == "last_fault") return 0;
  static_cast<void>(values.gather(is("other_root") ? 1 : 0));
  static_cast<void>(mpi::reduce(world, values, is("other_initial") ? 1 : 0));
  return is("status") ? 7 : 0;
}

/// Only data says how far the last index reaches, so only checked mode can tell.
void read_past_halo(mpi::World& world) {
  std::vector<int> distances(100, 0);
  distances.back() = 50;
  auto in = world.scatter(distances, {.halo = 1});
  auto out = world.allocate<int>(100);
  world.launch(
      100, [](Index1D i, View<const int> from, View<int> to) { to[i] = from[i - from[i]]; }, in,
      out);
  world.synchronize();
}

}  // namespace

int run_failure(std::string_view name) {
  if (name == "past_halo") return mpi::run(read_past_halo, {.accelerator = {.checked = true}});
  return mpi::run([&](mpi::World& world) { return go_wrong(world, name); });
}

}  // namespace kiln::testing
