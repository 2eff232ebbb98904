// Searching, counting and rearranging arrays.

#include <algorithm>
#include <cstddef>

#include "../job.hpp"

namespace bench::one_source {
namespace {

/// Where each key lies in a sorted table. The tolerance is a fifth of one place at most.
void table_search(Job& job) {
  const int n = (1 << 24) / job.shrink(), size = 1 << 20;
  auto table = uniform<float>(size, 0, 1);
  std::sort(table.begin(), table.end());
  const auto t = job.input(table);
  const auto k = job.input(uniform<float>(n, 0.01, 0.99));
  const auto o = job.output(zeros<float>(n), {.relative = 2e-7});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    int low = 0, high = size - 1;
    while (high - low > 1) {
      const int middle = (low + high) / 2;
      if (t[middle] > k[i])
        high = middle;
      else
        low = middle;
    }
    o[i] = low + (k[i] - t[low]) / (t[high] - t[low]);
  });
}

/// A step of k-means. Rounding decides between two centres that are almost equally near.
void nearest_centre(Job& job) {
  const int n = (1 << 21) / job.shrink(), axes = 8 + job.shrink() / 1000,
            centres = 64 + job.shrink() / 1000;
  const auto p = job.input(uniform<float>(std::size_t(n) * axes, 0, 1));
  const auto m = job.input(uniform<float>(axes * centres, 0, 1));
  const auto l = job.output(zeros<int>(n), {.outliers = 2e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    float least = 1e30F;
    int best = 0;
    for (int c = 0; c < centres; ++c) {
      float distance = 0;
      for (int a = 0; a < axes; ++a) {
        const float d = p[i * axes + a] - m[c * axes + a];
        distance += d * d;
      }
      if (distance < least) least = distance, best = c;
    }
    l[i] = best;
  });
}

void count_if(Job& job) {
  const int n = (1 << 24) / job.shrink();
  const auto px = job.input(uniform<float>(n, 0, 511));
  const auto c = job.output(zeros<int>(1));
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    if (px[i] > 300) add_to(c[0], 1);
  });
}

/// Moves the channels of a batch of images from the second axis to the last.
void permute_4d(Job& job) {
  const int c = 48 + job.shrink() / 1000, h = 56 + job.shrink() / 1000,
            w = 60 + job.shrink() / 1000;
  const int total = std::max(1, 256 / job.shrink()) * c * h * w;
  const auto a = job.input(uniform<float>(total, 0, 1));
  const auto b = job.output(zeros<float>(total));
  job.set_kernel(total, [=] BENCH_ON_DEVICE(int i) {
    b[i] = a[((i / (c * w * h) * c + i % c) * h + i / (c * w) % h) * w + i / c % w];
  });
}

/// A value that is nearly whole may be truncated to either of two bytes.
void resize_rgb(Job& job) {
  const int from = 3000, to = 4096, rows = 4096 / job.shrink();
  const auto a = job.input(uniform<unsigned char>(std::size_t(from) * from * 3, 0, 255));
  const auto b = job.output(zeros<unsigned char>(std::size_t(to) * rows * 3), {.absolute = 1});
  job.set_kernel(to * rows, [=] BENCH_ON_DEVICE(int i) {
    const int column = i % to, row = i / to;
    const float scale = float(from - 2) / to, x = column * scale, y = row * scale, u = x - int(x),
                v = y - int(y);
    const int at = (int(y) * from + int(x)) * 3;
    for (int k = 0; k < 3; ++k)
      b[i * 3 + k] =
          (unsigned char)((a[at + k] * (1 - u) + a[at + 3 + k] * u) * (1 - v) +
                          (a[at + from * 3 + k] * (1 - u) + a[at + from * 3 + 3 + k] * u) * v);
  });
}

const Workloads workloads{
    {"table_search", "Binary search", table_search},
    {"nearest_centre", "Nearest centre", nearest_centre},
    {"count_if", "Count with an atomic", count_if},
    {"permute_4d", "4D permutation", permute_4d},
    {"resize_rgb", "Bilinear resize", resize_rgb},
};

}  // namespace
}  // namespace bench::one_source
