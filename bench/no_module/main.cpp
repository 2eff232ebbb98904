// Times kernels on cpu with kiln's own compiler, beside the same with the CPU module.

#include <algorithm>
#include <cmath>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>
#include <kiln/matmul.hpp>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "../workloads/black_scholes.hpp"
#include "../workloads/mandelbrot.hpp"

namespace bench {
namespace {

using kiln::Index1D;
using kiln::Index2D;
using kiln::View;

constexpr int side = 2048;
constexpr int count = side * side;

/// An accelerator with numbers between 1 and 2, and room for as many results.
struct Device {
  explicit Device(const kiln::ContextOptions& options)
      : cpu(kiln::Context(options).create_accelerator(kiln::Backend::cpu,
                                                      {.auto_specialize = true})) {
    cpu.launch(count, [to = in.view()](Index1D i) {
      to[i] = 1 + static_cast<float>(static_cast<unsigned>(i) * 2'654'435'761U >> 8) * 0x1p-24F;
    });
  }

  kiln::Accelerator cpu;
  kiln::Buffer<float> in = cpu.allocate<float>(count);
  kiln::Buffer<float> out = cpu.allocate<float>(count);
};

void mandelbrot(Index1D i, int width, int limit, View<float> counts) {
  counts[i] = static_cast<float>(escape_count<float>(i, width, limit));
}

void black_scholes(Index1D i, Market market, View<const float> in, View<float> out) {
  constexpr int part = count / 4;
  const Prices prices = price(market, in[i], in[part + i], in[2 * part + i]);
  out[i] = prices.call;
  out[part + i] = prices.put;
}

void stencil(Index2D place, kiln::View2D<const float> in, kiln::View2D<float> out) {
  const auto [x, y] = place + Index2D{1, 1};
  out[{x, y}] = 0.25F * (in[{x - 1, y}] + in[{x + 1, y}] + in[{x, y - 1}] + in[{x, y + 1}]);
}

void compare(Table& table, const char* title, const std::function<void(Device&)>& work) {
  Device with({});
  Device without({.cpu_module = "/none"});
  const auto side_of = [&](Device& device) {
    return Side{[&] { work(device); }, [&] { device.cpu.synchronize(); }};
  };
  const auto times = measure({side_of(with), side_of(without)}, {.warm_ups = 3, .samples = 15});
  const bool has_module = with.cpu.device().properties().driver.starts_with("LLVM");
  const bool agree = std::ranges::equal(
      with.out.download(), without.out.download(),
      [](float a, float b) { return std::abs(a - b) <= std::abs(a) * 1e-4F + 1e-6F; });
  table.add(title, {times[0].total, times[1].total, Ratio{times[1].total / times[0].total},
                    Verdict{has_module && agree}});
}

bool run() {
  Table table({"Work", "With the module (ms)", "Without (ms)", "Ratio", "Results"});
  compare(table, "Mandelbrot, 512 x 512, 1000 iterations",
          [](Device& on) { on.cpu.launch<mandelbrot>(512 * 512, 512, 1000, on.out); });
  compare(table, "Black-Scholes, 2^20 options", [](Device& on) {
    on.cpu.launch<black_scholes>(count / 4, Market{0.02F, 0.3F}, on.in, on.out);
  });
  compare(table, "Stencil, 2048 x 2048", [](Device& on) {
    on.cpu.launch<stencil>(Index2D{side - 2, side - 2}, on.in.view().as_2d({side, side}),
                           on.out.view().as_2d({side, side}));
  });
  compare(table, "`sin` of doubles, 2^22", [](Device& on) {
    on.cpu.launch(count, [in = on.in.view(), out = on.out.view()](Index1D i) {
      out[i] = static_cast<float>(std::sin(in[i] * 100.0));
    });
  });
  compare(table, "Look-up in a table, 2^22", [](Device& on) {
    on.cpu.launch(count, [in = on.in.view(), out = on.out.view()](Index1D i) {
      out[i] = in[static_cast<int>(in[i] * 1000)];
    });
  });
  compare(table, "Scan, 2^22", [](Device& on) { kiln::inclusive_scan(on.cpu, on.in, on.out); });
  compare(table, "Sort, 2^22", [](Device& on) {
    on.cpu.copy(on.in, on.out);
    kiln::sort(on.cpu, on.out);
  });
  compare(table, "Matrix product, 1024^3", [](Device& on) {
    const auto square = [](auto& buffer) {
      return buffer.view().subview(0, 1 << 20).as_2d({1024, 1024});
    };
    kiln::matmul(on.cpu, square(on.in), square(on.in), square(on.out));
  });
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
