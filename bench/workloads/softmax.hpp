#pragma once

#include <cmath>

#include "../peer.hpp"

namespace bench {

/// Combines a value from each of a group's threads, by a tree in shared memory.
template <class Group, class Combine>
BENCH_ON_DEVICE float across_group(const Group& group, float value, Combine combine) {
  group.shared[group.thread] = value;
  group.barrier();
  for (int half = peer::block_size / 2; half > 0; half /= 2) {
    if (group.thread < half) {
      group.shared[group.thread] =
          combine(group.shared[group.thread], group.shared[group.thread + half]);
    }
    group.barrier();
  }
  const float result = group.shared[0];
  group.barrier();
  return result;
}

/// A thread's part in the softmax of its group's row.
template <class Group, class In, class Out>
BENCH_ON_DEVICE void softmax_row(const Group& group, int row, int columns, In in, Out out) {
  const int start = row * columns;
  float largest = -INFINITY;
  for (int column = group.thread; column < columns; column += peer::block_size) {
    largest = std::fmax(largest, in[start + column]);
  }
  largest = across_group(group, largest, [](float a, float b) { return std::fmax(a, b); });
  float sum = 0;
  for (int column = group.thread; column < columns; column += peer::block_size) {
    sum += std::exp(in[start + column] - largest);
  }
  sum = across_group(group, sum, [](float a, float b) { return a + b; });
  for (int column = group.thread; column < columns; column += peer::block_size) {
    out[start + column] = std::exp(in[start + column] - largest) / sum;
  }
}

namespace peer {
void softmax(int rows, int columns, const float* in, float* out);
}  // namespace peer

}  // namespace bench
