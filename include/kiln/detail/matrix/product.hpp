// Adds the product of two operands to a tile, by whichever unit its layout is for.
#pragma once

#include <algorithm>
#include <concepts>

#include "kiln/detail/matrix/in_registers.hpp"
#include "kiln/detail/matrix/in_vectors.hpp"
#include "kiln/detail/matrix/ring.hpp"

namespace kiln::detail::matrix {

/// Whether tensor cores can take these types. They cut a float to TF32.
template <class Sum, class In>
inline constexpr bool suits_tensor_cores = std::same_as<Sum, SumOfProducts<In>>;

/// The operands have nothing beyond `depth`.
template <bool may_use_tensor_cores, class Sum, class In>
void add_product(const Held<Sum>& sums, const Operand<In>& left, const Operand<In>& right,
                 int depth, const Steps& steps) {
  if constexpr (may_use_tensor_cores) {
    if (sums.layout.has_tensor_cores()) {
      return multiply_in_tensor_cores(sums, left, right, depth, steps);
    }
  }
  if (sums.layout.is_gpu()) return multiply_in_registers(sums, left, right, depth, steps);
  if (sums.layout.unit == MatrixUnit::vectors) {
    return multiply_in_vectors(sums, left, right, depth, steps);
  }
  for (int index = 0; index < sums.size(); ++index) {
    const int row = index / sums.columns();
    const int column = index % sums.columns();
    const Index2D place = sums.place(row, column);
    Sum& sum = sums.at(row, column);
    for (int k = 0; k < depth; ++k) {
      sum = plus_product(sum, widened<Sum>(left[{k, place.y}]), widened<Sum>(right[{k, place.x}]));
    }
  }
}

/// For a tile of the user's, which must leave shared memory for the rest of the kernel.
template <class Sum>
Steps usual_steps(const Held<Sum>& sums) {
  if (!sums.layout.is_gpu()) {
    return {.depth = 64, .block_rows = 4, .block_columns = sums.columns() % 2 == 0 ? 2 : 1};
  }
  const int breadth = sums.extent.x + sums.extent.y;
  const int room = sums.layout.unit == MatrixUnit::warpgroups ? 192 << 10 : 96 << 10;
  return {.depth = breadth * int{sizeof(Sum)} < 1024 ? 8 : 4,
          .stages = std::clamp(room / (breadth * block_bytes), 2, 4)};
}

}  // namespace kiln::detail::matrix
