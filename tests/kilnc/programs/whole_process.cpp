// Compiles a kernel in the user's locale, and with an argument another after `main` has returned.
#include <cmath>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <locale>

void print_power(float scale) {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto numbers = gpu.upload({1234.5F});
  gpu.launch(
      1,
      [](int i, kiln::View<float> v, kiln::Specialized<float> by) {
        v[i] = std::pow(v[i], 0.75F) * by;
      },
      numbers, kiln::Specialized(scale));
  std::printf("%.1f\n", numbers.download()[0]);
}

struct Finale {
  bool is_wanted = false;
  ~Finale() {
    if (is_wanted) print_power(-2.5F);
  }
} finale;

int main(int count, char**) {
  std::locale::global(std::locale(""));
  finale.is_wanted = count > 1;
  print_power(1.5F);
}
