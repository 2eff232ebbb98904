// One row of a table whose peer multiplies in the host's own memory.
#pragma once

#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "problems.hpp"

namespace bench {

/// `peer` takes the elements of the left side, the right side and the output. `prepare` comes
/// before each sample of either side.
template <class T>
void time_beside(
    Table& table, kiln::Accelerator& device, const std::string& type, const Shape& shape,
    const auto& peer, int warm_ups, void (*prepare)() = [] {}) {
  Problem<T, T> problem{device, shape};
  const std::vector<T> left = problem.left.download();
  const std::vector<T> right = problem.right.download();
  std::vector<T> out(problem.out.size());
  const Side ours{
      [&] { problem.with_views([&](auto a, auto b, auto c) { kiln::matmul(device, a, b, c); }); },
      [&] { device.synchronize(); }, prepare};
  const Side theirs{[&] { peer(shape, left.data(), right.data(), out.data()); }, [] {}, prepare};
  const std::vector<Time> times = measure({ours, theirs}, {.warm_ups = warm_ups, .samples = 9});
  const bool is_right = problem.is_right(1e-4);
  problem.out.upload(out);
  table.add(type + ", " + shape.title(),
            {times[0].total, shape.operations() / times[0].total / 1e6, times[1].total,
             Ratio{times[0].total / times[1].total}, Verdict{is_right && problem.is_right(1e-4)}});
}

}  // namespace bench
