#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>

void square(kiln::View2D<const kiln::Half> in, kiln::View2D<float> out) {
  kiln::Tile<float, 64, 64> sums;
  sums.multiply_add(in, in);
  sums.store(out);
}

void launch(kiln::Accelerator& gpu, kiln::View2D<const kiln::Half> in, kiln::View2D<float> out) {
  gpu.launch<square>(kiln::Groups{1, 128}, in, out);
}
