#pragma once

#include "builtins/source/builtin.hpp"

namespace kiln::builtins {

/// pow(x, y) with its sign and its special cases, from `size`, the power of |x|.
template <class Float>
Float signed_power(Float x, Float y, Float size) {
  if (y == 0 || x == 1) return 1;
  if (x < 0 && x > -infinity<Float> && !is_whole(y)) return not_a_number<Float>;
  if (x == -1) size = 1;
  return is_whole(y) && !is_whole(y / 2) ? with_sign_of(x, size) : size;
}

}  // namespace kiln::builtins
