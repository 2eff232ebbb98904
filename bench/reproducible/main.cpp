// Times arithmetic and maths functions with and without reproducible maths, on the back end that
// KILN_BACKEND names.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <kiln/kiln.hpp>
#include <vector>

#include "../turns.hpp"

namespace {

constexpr int count = 1 << 22;

constexpr auto polynomial = [](auto x) {
  decltype(x) sum = 0;
  for (int term = 1; term <= 16; ++term) sum = sum * x + 1 / static_cast<decltype(x)>(term);
  return sum;
};
constexpr auto exponential = [](auto x) { return std::exp(x); };
constexpr auto sine = [](auto x) { return std::sin(x); };
constexpr auto power = [](auto x) { return std::pow(x, x); };

template <class Float, auto function>
void apply(kiln::Index1D i, kiln::View<Float> out) {
  out[i] = function(static_cast<Float>(i + 1) * 4 / count);
}

template <class Float, auto function>
struct Side {
  explicit Side(bool reproducible)
      : gpu(kiln::Context().create_accelerator({.reproducible_math = reproducible})) {}

  void run() {
    gpu.launch<apply<Float, function>>(count, out);
    gpu.synchronize();
  }

  kiln::Accelerator gpu;
  kiln::Buffer<Float> out = gpu.allocate<Float>(count);
};

template <class Float, auto function>
void compare(const char* title) {
  Side<Float, function> usual(false);
  Side<Float, function> reproducible(true);
  const std::vector<double> times =
      bench::milliseconds({[&] { usual.run(); }, [&] { reproducible.run(); }});

  const std::vector<Float> expected = usual.out.download();
  const std::vector<Float> found = reproducible.out.download();
  for (int i = 0; i < count; ++i) {
    if (std::abs(found[i] - expected[i]) <= std::abs(expected[i]) * 1e-5) continue;
    std::fprintf(stderr, "%s: the two sides differ at index %d\n", title, i);
    std::exit(EXIT_FAILURE);
  }
  std::printf("| %s | %.2f | %.2f | %.2f |\n", title, times[0], times[1], times[1] / times[0]);
}

}  // namespace

int main() {
  std::puts("| 2^22 values | Usual (ms) | Reproducible (ms) | Ratio |\n|---|--:|--:|--:|");
  compare<float, polynomial>("Polynomial of 16 terms, `float`");
  compare<float, exponential>("`exp`, `float`");
  compare<float, sine>("`sin`, `float`");
  compare<float, power>("`pow`, `float`");
  compare<double, polynomial>("Polynomial of 16 terms, `double`");
  compare<double, exponential>("`exp`, `double`");
  compare<double, sine>("`sin`, `double`");
  compare<double, power>("`pow`, `double`");
}
