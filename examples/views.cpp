// One kernel for any part of a matrix, in any layout.
#include <cstdio>
#include <kiln/kiln.hpp>

void number(kiln::Index2D p, kiln::View2D<int> cells) {
  cells[p] = 1 + p.y * cells.extent().x + p.x;
}

int main() {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto matrix = gpu.allocate<int>(kiln::Index2D{4, 3});
  const kiln::View2D<int> part = matrix.view().subview({1, 1}, {3, 2}).transposed();
  gpu.launch<number>(part.extent(), part);

  for (const int cell : gpu.download(matrix.view().row(2))) std::printf("%d ", cell);
  std::puts("");  // Prints: 0 2 4 6
  return 0;
}
