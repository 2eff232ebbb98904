// Loads the libraries that it is given. Each works alone, and then on a buffer of this program's.
#include <dlfcn.h>

#include <iostream>
#include <kiln/kiln.hpp>
#include <vector>

int main(int count, char** names) try {
  std::vector<void*> libraries;
  for (int index = 1; index < count; ++index) {
    libraries.push_back(dlopen(names[index], RTLD_NOW | RTLD_LOCAL));
    std::cout << "alone " << reinterpret_cast<int (*)()>(dlsym(libraries.back(), "alone"))()
              << '\n';
  }
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto sum = gpu.allocate<int>(1);
  for (void* library : libraries) {
    reinterpret_cast<void (*)(kiln::Accelerator&, kiln::View<int>)>(dlsym(library, "add"))(gpu,
                                                                                           sum);
  }
  std::cout << "shared " << sum.download().front() << '\n';
} catch (const kiln::Error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
