// One kernel over an extent, and one of groups.
#include <kiln/kiln.hpp>

void scale(kiln::Index1D i, kiln::View<float> data, float factor) { data[i] *= factor; }

void rotate(kiln::View<float> data) {
  const kiln::View<float> tile = kiln::shared_array<float, 64>();
  const int thread = kiln::group::index().x;
  tile[thread] = data[thread];
  kiln::group::barrier();
  data[thread] = tile[(thread + 1) % 64];
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto data = gpu.allocate<float>(64);
  gpu.launch<scale>(64, data, 2.0F);
  gpu.launch<rotate>(kiln::Groups{1, 64}, data);
}
