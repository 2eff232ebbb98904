// Built three times, with different values of PART: a helper that makes a shared array, a function
// that only calls it, and a kernel.
#include <cstdio>
#include <kiln/kiln.hpp>

kiln::View<int> make_tile();
kiln::View<int> forward_tile();

#if PART == 1
kiln::View<int> make_tile() { return kiln::shared_array<int, 2>(); }
#elif PART == 2
kiln::View<int> forward_tile() { return make_tile(); }
#else
/// A call in a loop gives the same array each time, even where the host's compiler would unroll it.
template <auto get_tile>
void count_up(kiln::View<int> out) {
  for (int round = 0; round < 3; ++round) {
    const kiln::View<int> tile = get_tile();
    tile[0] = round == 0 ? 1 : tile[0] + 1;
    out[0] = tile[0];
  }
}

int main() try {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto out = gpu.allocate<int>(1);
  gpu.launch<count_up<make_tile> >(kiln::Groups{}, out);
  std::printf("%d\n", out.download()[0]);
  gpu.launch<count_up<forward_tile> >(kiln::Groups{}, out);
  std::printf("%d\n", out.download()[0]);
} catch (const kiln::UnsupportedFeature& error) {
  std::puts(error.what());
}
#endif
