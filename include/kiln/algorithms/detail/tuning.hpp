// How the algorithms are to run on a device. src/algorithms/tuning.cpp has the table.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/ordering_tuning.hpp"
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
  TileTuning computed_reduce{};  ///< Where an element takes more than one load.
  TileTuning scan{};
  TileTuning marked_scan{};  ///< Where each element has a flag beside what is read.
  TileTuning rank{};         ///< Its runs are of one element.
  TileTuning histogram{};
  TileTuning segments{};
  TileTuning loose_ends{};    ///< The scan over the pieces of those.
  int most_placed = 0;        ///< Elements that are searched in one step, with their places.
  int most_staged_bytes = 0;  ///< For a tile of segments. With its gaps it may take twice that.
  int segments_in_block = 0;  ///< The most that one group takes.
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

/// For segments that threads fold with no cooperation.
struct PyramidTuning {
  int bits = 0;        ///< A block has 2 to this power of the level below.
  int batch = 1;       ///< How many segments a thread takes, where there are many.
  int threads = 1;     ///< In a group, unless its lanes are more.
  int most_lanes = 1;  ///< In a group.
  int columns = 1;     ///< Of a dense matrix, for each thread.
};

struct PassesTuning {
  int hint_spacing = 0;  ///< A merge has a hint for every 2 to this power of its places.
};

struct Tuning {
  Form form = Form::passes;
  TilesTuning tiles{};
  RunTuning runs{};
  ChunksTuning chunks{};
  PyramidTuning pyramid{};
  PassesTuning passes{};
  OrderingTuning ordering{};
};

Tuning tuning_for(const Device& device);

}  // namespace kiln::detail
