// Prints "12 -5 x" from objects whose classes and functions are local to this file.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <kiln/kiln.hpp>
#include <memory>

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};
struct Square final : Shape {
  int area() const override { return 9; }
};
struct Oblong final : Shape {
  int area() const override { return 12; }
};

struct Things {
  std::unique_ptr<Shape> shape;
  std::function<int(int)> rule;
  const char* literal;
};

void look_at(kiln::Index1D i, const Things& things, kiln::View<int> out) {
  out[i] = i == 0 ? things.shape->area() : i == 1 ? things.rule(5) : things.literal[2];
}

}  // namespace

#ifdef OWN_NEW
void* operator new(std::size_t bytes) { return std::malloc(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

#ifdef OWN_ARENA
void* operator new(std::size_t bytes) {
  alignas(16) static char arena[1 << 28];
  static std::atomic<std::size_t> used = 0;
  return &arena[used.fetch_add((bytes + 15) / 16 * 16)];
}
void operator delete(void* /*memory*/) noexcept {}
void operator delete(void* /*memory*/, std::size_t /*bytes*/) noexcept {}
#endif

int main(int count, char** /*words*/) try {
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  const auto things = gpu.mirror([&] {
    Things made{std::make_unique<Oblong>(), [](int x) { return -x; }, "text"};
    if (count > 1) made.shape = std::make_unique<Square>();
    return made;
  });
  auto out = gpu.allocate<int>(3);
  gpu.launch<look_at>(3, things, out);
  const std::vector<int> results = out.download();
  std::printf("%d %d %c\n", results[0], results[1], results[2]);
} catch (const kiln::UnsupportedFeature& error) {
  std::printf("refused: %s\n", error.what());
}
