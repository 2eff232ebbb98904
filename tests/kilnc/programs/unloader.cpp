// Knows nothing of kiln. Loads a library again and again, and says whether it really went.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

int main(int /*count*/, char** names) {
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen(names[1], RTLD_NOW);
    const int result = reinterpret_cast<int (*)()>(dlsym(library, "alone"))();
    dlclose(library);
    usleep(20'000);
    std::printf("%d %s\n", result, dlopen(names[1], RTLD_NOW | RTLD_NOLOAD) ? "stayed" : "went");
  }
}
