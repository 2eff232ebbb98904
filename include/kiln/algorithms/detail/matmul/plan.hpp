// How a matrix product is to run. src/algorithms/matmul has the table of shapes, and the choice.
#pragma once

#include <cstdint>
#include <vector>

#include "kiln/detail/matrix/operand.hpp"
#include "kiln/detail/transfer_types.hpp"
#include "kiln/device.hpp"

namespace kiln::detail::matrix {

/// What a device's speed depends on, of the types.
enum class Arithmetic : std::uint8_t {
  floats,
  tf32,
  narrow_floats,
  bytes,
  doubles,
  widened,  ///< Anything else that is summed in doubles.
};

/// Of the tile that each group makes. All fields are as wide, since its bytes name a variant.
struct TileShape {
  std::int32_t rows = 0, columns = 0;
  std::int32_t warps = 0;
  std::int32_t lanes = 32;
  std::int32_t best_unit = 0;  ///< A MatrixUnit. The kernel takes this, or the device's if less.
  Steps steps{};
};

/// For a matrix times a few vectors. A group is `across` threads along the matrix's memory, by
/// `down`. At each step a thread reads `pieces` of `piece` elements from each of its `lines`.
struct ThinShape {
  static constexpr int most_vectors = 4;
  static constexpr int most_in_piece = 8;
  static constexpr int most_read =
      64;  ///< By a thread, from a block, and the most sums that it has.

  std::int32_t across = 0, down = 0;
  std::int32_t piece = 1, pieces = 0, lines = 0;
  std::int32_t blocks = 1;  ///< Side by side. A processor's prefetching needs long runs of memory.
  std::int32_t vectors = 0;
  std::int32_t along_depth = 0;    ///< Whether the matrix's memory runs that way.
  std::int32_t vector_pieces = 0;  ///< Whether the vectors can be read in the same pieces.

  /// What a group covers at once: the depth, and rows.
  Index2D block() const {
    const Index2D in_memory{across * pieces * piece, down * lines};
    return along_depth != 0 ? in_memory : swapped(in_memory);
  }
  int rows() const { return blocks * block().y; }
};

struct MatmulTuning {
  struct Choice {
    TileShape shape;
    double rate;       ///< Multiply-adds in a nanosecond on one core, roughly.
    int overhead = 0;  ///< What starting and storing a tile take, as so much more depth.
    int fill = 1;      ///< How many groups a core needs at once for that rate.
  };

  std::vector<Choice> tiles{};  ///< With none, each thread makes one element.
  int cores = 1;
  double split_cost = 0;           ///< Of adding up the parts of a split depth, in nanoseconds.
  double byte_cost = 0;            ///< And for each of their bytes.
  double least_time_for_maps = 0;  ///< Bulk copies are faster, but take longer to start.
  int thin_threads = 0;            ///< In a group.
  int thin_groups = 0;             ///< Enough to fill the device.
  bool is_gpu = false;
};

MatmulTuning matmul_tuning_for(const Device& device, Arithmetic arithmetic);

struct MatmulPlan {
  enum class Form : std::uint8_t { elements, thin, tiles };

  /// Tensor cores need an operand's lines aligned, and for some types along the depth.
  enum class Copy : std::uint8_t { none, along_depth, along_breadth };

  Form form = Form::elements;
  bool swaps = false;  ///< Whether it makes the transposed product, of the operands in turn.
  TileShape tile{};
  /// If the tiles' slices come by bulk copies: how many groups stay to make them all.
  std::int32_t mapping_groups = 0;
  ThinShape thin{};
  std::int32_t parts = 1;  ///< Of the depth, which are multiplied apart and then added up.
  std::int32_t part_depth = 0;
  Copy left_copy = Copy::none, right_copy = Copy::none;  ///< After any swap.
};

/// The operands have the depth for x. All three have the batch for z.
MatmulPlan plan_matmul(const MatmulTuning& tuning, Arithmetic arithmetic, Region left, Region right,
                       const Region& out);

}  // namespace kiln::detail::matrix
