// Heat spreads through a plate whose rows are split over the ranks:
//
//   scripts/run --output heat examples/mpi/heat.cpp && mpirun -n 2 ./heat
#include <cstdio>
#include <kiln/mpi.hpp>
#include <utility>
#include <vector>

// An ordinary kernel, with the indices and the extent of the whole plate. Its rim stays as it is.
void diffuse(kiln::Index2D at, kiln::View2D<const float> now, kiln::View2D<float> next) {
  const auto [x, y] = at;
  const auto [columns, rows] = now.extent();
  const bool on_rim = x == 0 || y == 0 || x == columns - 1 || y == rows - 1;
  next[at] = on_rim ? now[at]
                    : (now[{x - 1, y}] + now[{x + 1, y}] + now[{x, y - 1}] + now[{x, y + 1}]) / 4;
}

int main() {
  return kiln::mpi::run([](kiln::mpi::World& world) {
    constexpr kiln::Index2D plate{256, 256};
    auto now = world.allocate<float>(plate, {.halo = 1});  // The kernel reads one row each way.
    auto next = world.allocate<float>(plate, {.halo = 1});
    world.launch(plate, [heat = now.view()](kiln::Index2D at) { heat[at] = at.x == 0 ? 100 : 0; });

    for (int step = 0; step < 500; ++step) {
      world.launch<diffuse>(plate, now, next);  // This exchanges the halos too.
      std::swap(now, next);
    }

    const std::vector<float> heat = now.gather();
    if (world.rank() == 0) {
      std::printf("%.1f degrees, 10 cells from the hot side\n", heat[128 * plate.x + 10]);
    }
  });
}
