// Runs a loop that is longer than Mesa's software drivers allow, and says what came of it.
#include <cstdio>
#include <kiln/kiln.hpp>

namespace {

unsigned scrambled(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = value * value + 12345U + (value >> 7);
  return value;
}

void scramble(kiln::Index1D i, kiln::View<unsigned> out, int rounds) {
  out[i] = scrambled(i + 1, rounds);
}

}  // namespace

int main() {
  constexpr int rounds = 100'000;
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto out = gpu.allocate<unsigned>(1);
  gpu.launch<scramble>(1, out, rounds);
  try {
    std::puts(out.download()[0] == scrambled(1, rounds) ? "right" : "wrong");
  } catch (const kiln::KernelFault&) {
    const bool is_software = gpu.device().properties().kind == kiln::DeviceKind::software;
    std::puts(is_software ? "fault in software" : "fault on a GPU");
  }
}
