// Passes a struct of views, and calls its methods in a lambda.
#include <cstdio>
#include <kiln/kiln.hpp>

struct Particles {
  kiln::View<float> positions;
  kiln::View<const float> speeds;

  void advance(int i, float seconds) const { positions[i] += speeds[i] * seconds; }
};

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto positions = gpu.upload({0.0F, 10.0F});
  const auto speeds = gpu.upload({2.0F, -4.0F});
  const Particles particles{positions, speeds};
  gpu.launch(positions.size(), [particles](kiln::Index1D i) { particles.advance(i, 0.5F); });

  const auto now = positions.download();
  std::printf("%g and %g\n", now[0], now[1]);  // Prints: 1 and 8
  return 0;
}
