#include "backends/cpu/program.hpp"

#include <algorithm>
#include <array>

#include "kiln/error.hpp"
#include "os/memory.hpp"
#include "os/standard_floats.hpp"
#include "support/format.hpp"

namespace kiln::cpu {
namespace {

/// Most kernels need little, and their launches then need no heap.
class Scratch {
 public:
  Scratch(std::uint64_t bytes, std::uint32_t alignment, std::string_view kernel) {
    if (bytes <= small_.size() && alignment <= usual_alignment) return;
    large_ = os::allocate_aligned(bytes, alignment);
    if (large_) return;
    throw OutOfMemory(
        format("no room for the {} bytes of local variables that each thread of "
               "kernel '{}' has. Keep large arrays in a buffer instead.",
               bytes, kernel));
  }

  std::byte* start() { return large_ ? large_.get() : small_.data(); }

 private:
  static constexpr std::uint32_t usual_alignment = 64;

  alignas(usual_alignment) std::array<std::byte, 8 << 10> small_;
  os::AlignedBytes large_;
};

}  // namespace

CompiledKernel::CompiledKernel(const Code& code, LoadedCode loaded)
    : name_(code.name),
      scratch_bytes_(code.plan.scratch_bytes),
      scratch_alignment_(code.plan.scratch_alignment),
      pacer_(code.plan.grain, code.plan.step),
      code_(std::move(loaded)) {}

void CompiledKernel::run(const runtime::Launch& launch) const {
  const auto [width, height, depth] = launch.extent;
  std::int64_t count = 0;
  if (__builtin_mul_overflow(width, height, &count) ||
      __builtin_mul_overflow(count, depth, &count)) {
    throw InvalidArgument(
        format("kernel '{}' is launched over {} x {} x {} indices, which is more "
               "than 2^63",
               name_, width, height, depth));
  }
  pacer_.run(count, [&](std::int64_t begin, std::int64_t end) { run_range(launch, begin, end); });
}

// UBSan would look for a signature in the bytes before the generated code.
[[clang::no_sanitize("function")]] void CompiledKernel::run_range(const runtime::Launch& launch,
                                                                  std::int64_t begin,
                                                                  std::int64_t end) const {
  const os::StandardFloats floats;
  Scratch scratch(scratch_bytes_, scratch_alignment_, name_);
  const std::int64_t width = launch.extent[0];
  const std::int64_t height = launch.extent[1];
  std::int64_t x = begin % width;
  std::int64_t y = begin / width % height;
  std::int64_t z = begin / width / height;
  for (std::int64_t left = end - begin; left > 0; x = 0) {
    const std::int64_t count = std::min(left, width - x);
    code_.run_row(launch.arguments.data(), scratch.start(), x, x + count, y, z);
    left -= count;
    if (++y == height) {
      y = 0;
      ++z;
    }
  }
}

}  // namespace kiln::cpu
