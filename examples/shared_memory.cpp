// The threads of a group reverse their part of an array, through shared memory.
#include <cstdio>
#include <kiln/kiln.hpp>

constexpr int group_size = 4;

void reverse_each_group(kiln::View<int> values) {
  const auto shared = kiln::shared_array<int, group_size>();
  const int local = kiln::group::index().x;
  int& own = values[kiln::grid::global_index().x];
  shared[local] = own;
  kiln::group::barrier();
  own = shared[group_size - 1 - local];
}

int main() {
  const auto needs = kiln::Requirements::of<reverse_each_group>();
  kiln::Accelerator gpu = kiln::Context().create_accelerator(needs);
  auto values = gpu.upload({1, 2, 3, 4, 5, 6, 7, 8});
  gpu.launch<reverse_each_group>(kiln::Groups{.count = 2, .size = group_size}, values);

  for (const int value : values.download()) std::printf("%d ", value);
  std::puts("");  // Prints: 4 3 2 1 8 7 6 5
  return 0;
}
