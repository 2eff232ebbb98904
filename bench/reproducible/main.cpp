// Times arithmetic and maths functions with and without reproducible maths, on the back end that
// KILN_BACKEND names.

#include <algorithm>
#include <cmath>
#include <kiln/kiln.hpp>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"

namespace bench {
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
struct Device {
  explicit Device(bool reproducible)
      : gpu(kiln::Context().create_accelerator({.reproducible_math = reproducible})) {}

  Side side() {
    return {[this] { gpu.launch<apply<Float, function>>(count, out); },
            [this] { gpu.synchronize(); }};
  }

  kiln::Accelerator gpu;
  kiln::Buffer<Float> out = gpu.allocate<Float>(count);
};

template <class Float, auto function>
void compare(Table& table, const char* title) {
  Device<Float, function> usual(false);
  Device<Float, function> reproducible(true);
  const auto times = measure({usual.side(), reproducible.side()}, {.warm_ups = 2, .samples = 9});
  const bool agree = std::ranges::equal(
      reproducible.out.download(), usual.out.download(), [](Float found, Float expected) {
        return std::abs(found - expected) <= std::abs(expected) * 1e-5;
      });
  table.add(title, {times[0].total, times[1].total, Ratio{times[1].total / times[0].total},
                    Verdict{agree}});
}

bool run() {
  Table table({"2^22 values", "Usual (ms)", "Reproducible (ms)", "Ratio", "Results"});
  compare<float, polynomial>(table, "Polynomial of 16 terms, `float`");
  compare<float, exponential>(table, "`exp`, `float`");
  compare<float, sine>(table, "`sin`, `float`");
  compare<float, power>(table, "`pow`, `float`");
  compare<double, polynomial>(table, "Polynomial of 16 terms, `double`");
  compare<double, exponential>(table, "`exp`, `double`");
  compare<double, sine>(table, "`sin`, `double`");
  compare<double, power>(table, "`pow`, `double`");
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
