// As escape_count in workloads/mandelbrot.hpp, for one row.
export void mandelbrot_row(uniform int row, uniform int n, uniform int limit, uniform int counts[]) {
  const uniform float step = 3.0f / n;
  const uniform float cy = -1.5f + row * step;
  foreach (column = 0 ... n) {
    const float cx = -2.0f + column * step;
    float x = 0;
    float y = 0;
    int count;
    for (count = 0; count < limit; ++count) {
      if (x * x + y * y > 4) break;
      const float next_x = x * x - y * y + cx;
      const float next_y = 2 * x * y + cy;
      unmasked {
        x = next_x;
        y = next_y;
      }
    }
    counts[row * n + column] = count;
  }
}
