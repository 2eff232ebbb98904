// Replaces the whole program's operator new, to count the calls of each thread.
#include <algorithm>
#include <cstdlib>
#include <kiln/recording.hpp>
#include <new>

#include "support/backends.hpp"

namespace {

thread_local int allocations = 0;

void* counted(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  return posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) == 0 ? memory : nullptr;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// Under a sanitizer, the forms that do not throw would otherwise be its own.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return counted(bytes, alignof(std::max_align_t));
}
void* operator new(std::size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes) { return or_throw(operator new(bytes, std::nothrow)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(operator new(bytes, alignment, std::nothrow));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace kiln::testing {
namespace {

using TheHeap = OnEachBackend;
KILN_ON_EACH_BACKEND(TheHeap);

void scale(Index1D i, float factor, View<const float> from, View<float> to) {
  to[i] = factor * from[i];
}

void fill(View<float> to) { to[grid::global_index().x] = 1; }

TEST_P(TheHeap, IsNotUsedByALaunchOrAReplay) {
  if (GetParam() != Backend::cuda && GetParam() != Backend::cpu) {
    GTEST_SKIP() << "only cuda and cpu promise it, since other drivers allocate";
  }
  constexpr int count = 1 << 20;
  auto from = gpu.allocate<float>(count);
  auto to = gpu.allocate<float>(count);
  Stream stream = gpu.create_stream();
  const auto work =
      record(gpu, [&](Parameter<float> factor) { gpu.launch<scale>(100, factor, from, to); });
  const auto count_allocations = [&](float factor) {
    const int before = allocations;
    gpu.launch<scale>(100, factor, from, to);
    gpu.launch<scale>(count, factor, from, to);
    gpu.launch<fill>(Groups{.count = 4, .size = 32}, to);
    work.replay(factor);
    stream.launch<scale>(100, factor, from, from);
    return allocations - before;
  };
  EXPECT_GT(count_allocations(1), 0) << "compiling does allocate";
  EXPECT_EQ(count_allocations(2), 0);
}

}  // namespace
}  // namespace kiln::testing
