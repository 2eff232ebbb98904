#pragma once

#include "../peer.hpp"

namespace bench {

/// The iterations that one pixel of an n x n picture of [-2, 1] x [-1.5, 1.5] takes to escape.
template <class Real>
BENCH_SHARED int escape_count(int pixel, int n, int limit) {
  const int column = pixel % n;
  const int row = pixel / n;
  const Real step = Real(3) / Real(n);
  const Real cx = Real(-2) + Real(column) * step;
  const Real cy = Real(-1.5) + Real(row) * step;
  Real x = 0;
  Real y = 0;
  int count = 0;
  while (count < limit && x * x + y * y <= Real(4)) {
    const Real next_x = x * x - y * y + cx;
    y = Real(2) * x * y + cy;
    x = next_x;
    ++count;
  }
  return count;
}

namespace peer {
void mandelbrot(int n, int limit, int* counts);
}  // namespace peer

}  // namespace bench
