// Products of dense matrices, on tensor cores where the device has any.
#pragma once

#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/matmul/run.hpp"

namespace kiln {

/// How much of a float must take part in a product.
enum class Precision : std::uint8_t {
  full,
  tf32,  ///< At least 11 significant bits, which lets tensor cores do the work.
};

/// Sets `out` to `left` times `right`. They are matrices; or a matrix and a vector, in either
/// order; or batches of matrices along z, of which one side may be a single matrix.
///
/// The elements are float, double, Half, BFloat16, int8_t or uint8_t. Floats of any width are
/// summed in float, or in double if they or `out` are doubles. Integers are summed in int.
///
/// Each element of `out` is what `finish(sum)` or `finish(sum, index)` returns. That runs once for
/// each, and may read the same element of `out`.
template <class Finish = std::identity>
void matmul(Workspace on, const detail::OnDevice auto& left, const detail::OnDevice auto& right,
            detail::OnDevice auto&& out, Finish finish = {},
            Precision precision = Precision::full) {
  detail::matrix::multiply(on, detail::view_of(left), detail::view_of(right), detail::view_of(out),
                           finish, precision == Precision::tf32);
}

void matmul(Workspace on, const detail::OnDevice auto& left, const detail::OnDevice auto& right,
            detail::OnDevice auto&& out, Precision precision) {
  kiln::matmul(on, left, right, out, std::identity{}, precision);
}

}  // namespace kiln
