// Uploads on one stream while another computes, and orders the two with an event.
#include <algorithm>
#include <cstdio>
#include <kiln/kiln.hpp>

int main() {
  constexpr int count = 1 << 16;
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  kiln::Stream uploads = gpu.create_stream();
  auto sums = gpu.allocate<int>(count);
  auto extra = gpu.allocate<int>(count);
  auto pinned = gpu.allocate_pinned<int>(count);
  std::ranges::fill(pinned, 100);

  const kiln::Event start = gpu.record_event();
  uploads.copy_async(pinned, extra);
  gpu.launch(count, [to = sums.view()](kiln::Index1D i) { to[i] = i; });
  gpu.wait_for(uploads.record_event());
  gpu.launch(count, [to = sums.view(), from = extra.view()](kiln::Index1D i) { to[i] += from[i]; });

  std::printf("%.3f ms\n", 1000 * gpu.record_event().seconds_since(start));
  std::printf("sum 7 is %d\n", sums.download()[7]);  // Prints: sum 7 is 107
  return 0;
}
