// Runs the kernel of attention.hpp, and compares one query's result with the host's.
#include "attention.hpp"

#include <cstdio>
#include <kiln/random.hpp>
#include <vector>

int main() {
  constexpr int width = 64, tokens = 150, query = 140;
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  if (!gpu.supports(kiln::Feature::warps)) return std::puts("tiles need a device with warps") < 0;
  kiln::Random random(1);
  std::vector<kiln::BFloat16> host(3 * tokens * width);
  for (auto& number : host) number = random.normal();
  const auto all = gpu.upload(host);
  const auto part = [&](int z) {
    return all.view().as_3d({width, tokens, 3}).subview({0, 0, z}, {width, tokens, 1});
  };
  auto out = gpu.allocate<kiln::BFloat16>(kiln::Index3D{width, tokens, 1});
  attention::run<width>(gpu, part(0), part(1), part(2), out);

  const auto at = [&](int z, int y, int x) { return double{host[(z * tokens + y) * width + x]}; };
  std::vector<double> sums(width);
  double total = 0, error = 0;
  for (int key = 0; key < tokens; ++key) {
    double score = 0;
    for (int x = 0; x < width; ++x) score += at(0, query, x) * at(1, key, x) / std::sqrt(width);
    total += std::exp(score);
    for (int x = 0; x < width; ++x) sums[x] += std::exp(score) * at(2, key, x);
  }
  const auto result = out.download();
  for (int x = 0; x < width; ++x)
    error += std::abs(result[query * width + x] - sums[x] / total) / width;
  std::puts(error < 1e-3 ? "attended" : "WRONG");
  return error < 1e-3 ? 0 : 1;
}
