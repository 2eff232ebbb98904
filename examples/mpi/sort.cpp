// Sorts keys that are split over the ranks, so that none ever holds them all:
//
//   scripts/run --output sort examples/mpi/sort.cpp && mpirun -n 4 ./sort
#include <cstdint>
#include <cstdio>
#include <kiln/mpi.hpp>

int main() {
  return kiln::mpi::run([](kiln::mpi::World& world) {
    constexpr int count = 1 << 20;
    auto keys = world.allocate<std::uint32_t>(count);
    // An odd factor shuffles the numbers below a power of two.
    world.launch(count, [out = keys.view()](unsigned i) { out[i] = i * 2654435761U % count; });

    kiln::mpi::sort(world, keys);

    const auto own = world.accelerator().download(keys.local());
    std::printf("rank %d has the keys from %u to %u\n", world.rank(), own.front(), own.back());
  });
}
