#include <kiln/kiln.hpp>

template <class T>
void twice(kiln::Index1D i, kiln::View<T> values) {
  values[i] += values[i];
}

void launch_both(kiln::Accelerator& gpu, kiln::View<int> ints, kiln::View<float> floats) {
  gpu.launch<twice<int>>(8, ints);
  gpu.launch<twice<float>>(8, floats);
}
