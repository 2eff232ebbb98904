// Functions that the loader chooses or may not find, and floats under whatever flags it is given.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>

[[gnu::target_clones("avx2", "default")]] int triple(int n) { return 3 * n; }

[[gnu::target("default")]] int version() { return 1; }
[[gnu::target("sse2")]] int version() { return 2; }

extern "C" {
[[gnu::weak]] int absent(int n);
int (*choose())(int) {
  return [](int n) { return n; };
}
[[gnu::ifunc("choose")]] int chosen(int n);
}

int compute(int n) {
#if defined(ASKS_FOR_WEAK)
  return absent != nullptr ? n : 0;
#elif defined(CALLS_IFUNC)
  return chosen(n);
#else
  const auto x = static_cast<float>(n);
  const double y = std::floor(x / 2) + std::sqrt(x * x) - std::fmax(x, 1.0F) * 0.25;
  return 100 * triple(n) + 10 * version() + (y < x ? 0 : static_cast<int>(y));
#endif
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto numbers = gpu.upload({4});
  gpu.launch(1, [all = numbers.view()](int i) { all[i] = compute(all[i]); });
  std::printf("%d\n", numbers.download()[0]);
}
