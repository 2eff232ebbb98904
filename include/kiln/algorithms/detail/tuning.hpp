// How the algorithms are to run on a device. src/algorithms/tuning.cpp has the table.
#pragma once

#include <cstdint>

#include "kiln/device.hpp"

namespace kiln::detail {

enum class Form : std::uint8_t {
  tiles,   ///< A group takes each tile of the input. For GPUs.
  chunks,  ///< A thread takes each long chunk. For the host's cores.
  passes,  ///< Many small steps, in which threads never cooperate. For WebGL.
};

/// A tile, in terms that suit elements of any size.
struct TileTuning {
  int threads = 0;
  int run_bytes = 0;   ///< What a thread reads in one piece.
  int iterations = 0;  ///< How many pieces it reads.
};

struct SortTuning {
  int threads = 0;       ///< A multiple of 64, and at least 256.
  int thread_bytes = 0;  ///< Of keys and values, for each thread.
};

struct TilesTuning {
  /// Whether a group may wait for one that started earlier, and has 64-bit atomics to do it with.
  bool looks_back = false;
  int most_groups = 0;  ///< Enough to fill the device, for kernels that loop over tiles.
  int most_shared_bins = 0;
  TileTuning reduce{};
  TileTuning scan{};
  TileTuning histogram{};
  SortTuning sort_keys{};
  SortTuning sort_pairs{};
};

/// For reduce and scan in the other two forms, where each thread takes a run of elements.
struct RunTuning {
  int reduce_run = 0;
  int integer_reduce_run = 0;
  int reduce_lanes = 1;  ///< How many runs interleave to fill a vector, if the operator commutes.
  int scan_run = 0;
  int group_runs = 1;  ///< How many runs, one after another, a group takes.
  /// Whether a scan has a thread for each result, which reads its run up to there.
  bool scans_gather = false;
};

struct ChunksTuning {
  int chunks = 0;  ///< Enough for the cores. There are more only where their length has a limit.
  int unit = 0;    ///< Their length is a multiple of this many elements, up to that limit.
  int cores = 0;
  /// Integers are folded in pieces of this length, by this many threads. Zero leaves them to runs.
  int fold_piece = 0;
  int fold_lanes = 0;
};

struct PassesTuning {
  int hint_spacing = 0;  ///< A merge has a hint for every 2 to this power of its places.
};

struct Tuning {
  Form form = Form::passes;
  TilesTuning tiles{};
  RunTuning runs{};
  ChunksTuning chunks{};
  PassesTuning passes{};
};

Tuning tuning_for(const Device& device);

}  // namespace kiln::detail
