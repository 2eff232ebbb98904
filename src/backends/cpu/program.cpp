#include "backends/cpu/program.hpp"

#include <algorithm>
#include <any>
#include <cstdlib>

#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/standard_floats.hpp"

namespace kiln::cpu {
namespace {

struct Free {
  void operator()(std::byte* memory) const { std::free(memory); }
};

std::unique_ptr<std::byte, Free> allocate_scratch(const Plan& plan, std::string_view kernel) {
  if (plan.scratch_bytes == 0) return nullptr;
  const std::size_t alignment = std::max<std::size_t>(plan.scratch_alignment, sizeof(void*));
  void* memory = std::aligned_alloc(alignment, round_up(plan.scratch_bytes, alignment));
  if (memory == nullptr) {
    throw OutOfMemory(
        format("no room for the {} bytes of local variables that each thread of "
               "kernel '{}' has. Keep large arrays in a buffer instead.",
               plan.scratch_bytes, kernel));
  }
  return std::unique_ptr<std::byte, Free>(static_cast<std::byte*>(memory));
}

}  // namespace

CompiledKernel::CompiledKernel(const KilnCpuModule& compiler, const Code& code, std::string object)
    : name_(code.name),
      plan_(code.plan),
      pacer_(plan_.grain, plan_.step),
      object_(std::move(object)),
      code_(nullptr, compiler.release) {
  const auto keep = [](void* text, const char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->assign(bytes, size);
  };
  const auto failure = [&](const std::string& reason) {
    return DeviceError(
        format("{} could not compile kernel '{}': {}", compiler.compiler, name_, reason));
  };
  if (object_.empty() && !compiler.compile(code.source.c_str(), keep, &object_))
    throw failure(object_);
  std::string reason;
  void* entry = nullptr;
  code_.reset(
      compiler.load(object_.data(), object_.size(), row_function_name, &entry, keep, &reason));
  if (!code_) throw failure(reason);
  run_row_ = reinterpret_cast<RowFunction*>(entry);
}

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
  const StandardFloats floats;
  const auto scratch = allocate_scratch(plan_, name_);
  const std::int64_t width = launch.extent[0];
  const std::int64_t height = launch.extent[1];
  std::int64_t x = begin % width;
  std::int64_t y = begin / width % height;
  std::int64_t z = begin / width / height;
  for (std::int64_t left = end - begin; left > 0; x = 0) {
    const std::int64_t count = std::min(left, width - x);
    run_row_(launch.arguments.data(), scratch.get(), x, x + count, y, z);
    left -= count;
    if (++y == height) {
      y = 0;
      ++z;
    }
  }
}

}  // namespace kiln::cpu
