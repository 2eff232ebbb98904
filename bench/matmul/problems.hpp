// What the benchmarks of matrix products share. The elements are random, since a GPU's clock
// depends on its data, and a sample of each result is checked against the host's doubles.
#pragma once

#include <cmath>
#include <cstdint>
#include <kiln/kiln.hpp>
#include <kiln/matmul.hpp>
#include <kiln/random.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

struct Shape {
  int rows, columns, depth;
  int batches = 1;
  bool turns_left = false, turns_right = false;  ///< Whether that side is stored by columns.

  double operations() const { return 2.0 * rows * columns * depth * batches; }

  std::string title() const {
    return (batches > 1 ? std::to_string(batches) + " of " : "") + std::to_string(rows) + " x " +
           std::to_string(columns) + " x " + std::to_string(depth) +
           (turns_left ? ", left transposed" : "") + (turns_right ? ", right transposed" : "");
  }
};

template <class T>
T element(std::uint64_t seed, std::int64_t index) {
  kiln::Random random(seed, index);
  return static_cast<T>(std::is_integral_v<T> ? static_cast<float>(random.integer(-100, 100))
                                              : random.normal());
}

template <class T>
kiln::Buffer<T> random_buffer(kiln::Accelerator& gpu, std::int64_t count, std::uint64_t seed) {
  auto buffer = gpu.allocate<T>(count);
  gpu.launch(static_cast<int>(count),
             [seed, all = buffer.view()](kiln::Index1D i) { all[i] = element<T>(seed, i); });
  return buffer;
}

template <class In, class Out>
struct Problem {
  kiln::Accelerator& gpu;
  Shape shape;
  kiln::Buffer<In> left =
      random_buffer<In>(gpu, std::int64_t{shape.rows} * shape.depth * shape.batches, 1);
  kiln::Buffer<In> right =
      random_buffer<In>(gpu, std::int64_t{shape.depth} * shape.columns * shape.batches, 2);
  kiln::Buffer<Out> out =
      gpu.allocate<Out>(std::int64_t{shape.rows} * shape.columns * shape.batches);

  /// Calls `multiply` with the three views.
  void with_views(const auto& multiply) {
    multiply(as_batch(left.view(), {shape.depth, shape.rows}, shape.turns_left),
             as_batch(right.view(), {shape.columns, shape.depth}, shape.turns_right),
             as_batch(out.view(), {shape.columns, shape.rows}, false));
  }

  /// `error` is a fraction of a typical sum. It then clears the output, for the other side.
  bool is_right(double error, const auto& finish) {
    const std::vector<Out> results = out.download();
    gpu.launch(static_cast<int>(out.size()), [all = out.view()](kiln::Index1D i) { all[i] = 0; });
    constexpr std::int64_t samples = 41;
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      const std::int64_t index =
          (std::ssize(results) - 1) * sample * sample / ((samples - 1) * (samples - 1));
      const std::int64_t x = index % shape.columns;
      const std::int64_t y = index / shape.columns % shape.rows;
      const std::int64_t first = index / shape.columns / shape.rows * shape.depth;
      double sum = 0;
      for (std::int64_t k = 0; k < shape.depth; ++k) {
        sum += static_cast<double>(element<In>(
                   1, first * shape.rows +
                          (shape.turns_left ? k * shape.rows + y : y * shape.depth + k))) *
               static_cast<double>(element<In>(
                   2, first * shape.columns +
                          (shape.turns_right ? x * shape.depth + k : k * shape.columns + x)));
      }
      if (!(std::abs(static_cast<double>(results[index]) - finish(sum, x)) <=
            error * std::sqrt(shape.depth)))
        return false;
    }
    return true;
  }
  bool is_right(double error) {
    return is_right(error, [](double sum, std::int64_t /*column*/) { return sum; });
  }

 private:
  template <class T>
  kiln::View3D<T> as_batch(kiln::View<T> elements, kiln::Index2D extent, bool by_columns) const {
    const auto axis = [](int size, int stride) { return kiln::detail::ShortAxis{size, {stride}}; };
    return kiln::detail::ViewAccess::make<kiln::View3D<T>>(
        kiln::detail::ViewAccess::origin(elements), axis(extent.x, by_columns ? extent.y : 1),
        axis(extent.y, by_columns ? 1 : extent.x), axis(shape.batches, extent.x * extent.y));
  }
};

}  // namespace bench
