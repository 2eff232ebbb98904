// Records a frame's launches once, and replays them with a new value each time.
#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/recording.hpp>

void fall(kiln::Index1D i, float metres, kiln::View<float> heights) { heights[i] -= metres; }

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto heights = gpu.upload({100.0F, 200.0F});
  kiln::Recording<float> frame = kiln::record(gpu, [&](kiln::Parameter<float> metres) {
    for (int step = 0; step < 100; ++step) gpu.launch<fall>(heights.size(), metres, heights);
  });

  frame.replay(0.25F);
  frame.replay(0.5F);
  std::printf("%g metres up\n", heights.download()[0]);  // Prints: 25 metres up
  return 0;
}
