// How merges, sorts by comparison and top_k are to run on a device.
// src/algorithms/ordering_tuning.cpp has the table.
#pragma once

#include "kiln/device.hpp"

namespace kiln::detail {

struct MergeTuning {
  int threads = 0;       ///< A power of two, from 64 to 1024.
  int thread_bytes = 0;  ///< Of keys and values, for each thread.
};

struct OrderingTuning {
  // The tiles form.
  MergeTuning sort_keys{};
  MergeTuning sort_pairs{};
  MergeTuning merge_keys{};
  MergeTuning merge_pairs{};
  int most_groups = 0;  ///< How many the device runs at once.

  // The chunks form.
  int least_chunk = 0;  ///< In elements.
  int most_chunk_bytes = 0;

  /// Whether an Order may use the device's comparisons of floats. Shaders' may flush subnormals.
  bool compares_floats = false;
  int top_lanes = 1;  ///< How many threads take turns at a block, when top_k seeks its best key.
};

OrderingTuning ordering_tuning_for(const Device& device);

}  // namespace kiln::detail
