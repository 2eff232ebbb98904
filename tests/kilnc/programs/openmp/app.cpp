// With three threads, it prints "sum 36, 1 run time".
#include <link.h>
#include <omp.h>

#include <cstdio>
#include <kiln/kiln.hpp>
#include <string_view>
#include <vector>

void number_threads(int* numbers, int count);

int main() {
  std::vector<int> numbers(3);
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  int sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    number_threads(numbers.data(), 3);
    kiln::Stream stream = gpu.create_stream();
    auto own = stream.upload(numbers);
    stream.launch(
        3, [own = own.view(), factor = omp_get_thread_num() + 1](int i) { own[i] *= factor; });
    for (const int product : own.download()) sum += product;
  }
  int run_times = 0;
  const auto count = [](dl_phdr_info* library, std::size_t /*size*/, void* total) {
    *static_cast<int*>(total) +=
        std::string_view(library->dlpi_name).find("omp.so") != std::string_view::npos;
    return 0;
  };
  dl_iterate_phdr(count, &run_times);
  std::printf("sum %d, %d run time\n", sum, run_times);
}
