// Times heat diffusion, a sort and the smallest calls on the ranks that it is started with, and
// prints a line of JSON for compare.py. usage: scaling SIDE KEYS
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <kiln/mpi.hpp>
#include <stdexcept>
#include <string>
#include <utility>

#include "../harness/timing.hpp"

namespace {

using kiln::mpi::World;

void diffuse(kiln::Index2D at, kiln::View2D<const float> now, kiln::View2D<float> next) {
  const auto [x, y] = at;
  const auto [columns, rows] = now.extent();
  const bool on_rim = x == 0 || y == 0 || x == columns - 1 || y == rows - 1;
  next[at] = on_rim ? now[at]
                    : (now[{x - 1, y}] + now[{x + 1, y}] + now[{x, y - 1}] + now[{x, y + 1}]) / 4;
}

/// A step leaves a plane as it is, exactly, unless a halo is wrong.
float plane(kiln::Index2D at) { return static_cast<float>(at.x + 2 * at.y); }

/// For each of `calls`, until every rank is done.
double milliseconds(World& world, int calls, auto call, auto prepare) {
  const auto wait = [&] { world.synchronize(); };
  const auto prepare_all = [&] {
    prepare();
    wait();
  };
  const bench::Side side{call, wait, prepare_all};
  return bench::measure({side}, {.calls = calls, .warm_ups = 2, .samples = 9}).front().total;
}

struct HeatTimes {
  double split, plain;  ///< The second is of a launch over as many rows, with no halos.
};

HeatTimes time_heat(World& world, kiln::Index2D plate, int steps) {
  auto now = world.allocate<float>(plate, {.halo = 1});
  auto next = world.allocate<float>(plate, {.halo = 1});
  world.launch(plate, [heat = now.view()](kiln::Index2D at) { heat[at] = plane(at); });
  const auto step = [&] {
    world.launch<diffuse>(plate, now, next);
    std::swap(now, next);
  };
  const double split = milliseconds(world, steps, step, [] {});

  auto wrong = world.accelerator().allocate<int>(1);
  world.launch(plate, [heat = now.view(), flag = wrong.view()](kiln::Index2D at) {
    if (heat[at] != plane(at)) kiln::atomic::max(flag[0], 1);
  });
  if (wrong.download().front() != 0) throw std::runtime_error("the heat is wrong");

  const auto plain_step = [&] {
    world.accelerator().launch<diffuse>(now.local().extent(), now.local(), next.local());
    std::swap(now, next);
  };
  return {split, milliseconds(world, steps, plain_step, [] {})};
}

double time_sort(World& world, int count) {
  auto keys = world.allocate<std::uint32_t>(count);
  const auto shuffle = [&] {
    world.launch(count, [out = keys.view()](std::uint32_t index) {
      const std::uint32_t mixed = index * 2654435761U;
      out[index] = (mixed ^ mixed >> 15) * 2246822519U;
    });
  };
  const double time = milliseconds(world, 1, [&] { kiln::mpi::sort(world, keys); }, shuffle);
  if (!std::ranges::is_sorted(keys.gather())) throw std::runtime_error("the keys are not sorted");
  return time;
}

double time_small_reduce(World& world) {
  const auto few = world.allocate<int>(world.size());
  return milliseconds(world, 20, [&] { return kiln::mpi::reduce(world, few); }, [] {});
}

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

int main(int count, char** arguments) {
  return kiln::mpi::run([&](World& world) {
    if (count != 3) throw std::runtime_error("usage: scaling SIDE KEYS");
    const int side = std::stoi(arguments[1]);
    const HeatTimes heat = time_heat(world, {side, side}, 2);
    const double memory = peak_mebibytes();
    const double small_step = time_heat(world, {64, 4 * world.size()}, 50).split;
    const double small_reduce = time_small_reduce(world);
    const double sort = time_sort(world, std::stoi(arguments[2]));
    if (world.rank() != 0) return;  // It has a largest share.
    std::printf(
        R"({"heat": %g, "plain": %g, "memory": %g, "sort": %g, "step": %g, "reduce": %g, "device": "%s"})"
        "\n",
        heat.split, heat.plain, memory, sort, small_step, small_reduce,
        world.accelerator().device().name().c_str());
  });
}
