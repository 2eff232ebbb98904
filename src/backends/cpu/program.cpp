#include "backends/cpu/program.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "kiln/error.hpp"
#include "runtime/thread_pool.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::cpu {
namespace {

/// The fewest indices that are worth handing to another thread. A kernel with a loop of its own may
/// take any time over one.
std::int64_t grain_of(const ir::Module& module) {
  constexpr std::uint64_t instructions_per_hand_off = 1 << 16;
  Table<ir::Function, std::uint64_t> cost(module.functions);
  int loops = 0;
  for (const ir::FunctionId id : module.callees_first(module.entry)) {
    module.functions[id].walk([&](const ir::Instruction& instruction) {
      loops += instruction.op == ir::Op::loop ? 1 : 0;
      const std::uint64_t more = instruction.op == ir::Op::call ? cost[instruction.callee()] : 1;
      cost[id] = std::min(cost[id] + more, instructions_per_hand_off);
    });
  }
  if (loops > 1) return 1;  // One is the loop over the row.
  return static_cast<std::int64_t>(std::bit_floor(instructions_per_hand_off / cost[module.entry]));
}

struct Free {
  void operator()(std::byte* memory) const { std::free(memory); }
};

std::unique_ptr<std::byte, Free> allocate_scratch(const LocalLayout& locals,
                                                  std::string_view kernel) {
  if (locals.scratch_bytes == 0) return nullptr;
  const std::size_t alignment = std::max<std::size_t>(locals.scratch_alignment, sizeof(void*));
  void* memory = std::aligned_alloc(alignment, round_up(locals.scratch_bytes, alignment));
  if (memory == nullptr) {
    throw OutOfMemory(
        format("no room for the {} bytes of local variables that each thread of "
               "kernel '{}' has. Keep large arrays in a buffer instead.",
               locals.scratch_bytes, kernel));
  }
  return std::unique_ptr<std::byte, Free>(static_cast<std::byte*>(memory));
}

}  // namespace

CompiledKernel::CompiledKernel(const KilnCpuModule& compiler, const runtime::KernelCode& kernel,
                               const std::string& source)
    : name_(kernel.name),
      locals_(lay_out_locals(kernel.module)),
      grain_(grain_of(kernel.module)),
      code_(nullptr, compiler.release) {
  const auto keep = [](void* text, const char* reason) {
    *static_cast<std::string*>(text) = reason;
  };
  std::string reason;
  void* entry = nullptr;
  code_.reset(compiler.compile(source.c_str(), row_function_name, &entry, keep, &reason));
  if (!code_) {
    throw DeviceError(
        format("{} could not compile kernel '{}': {}", compiler.compiler, name_, reason));
  }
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
  runtime::parallel_for(
      count, [&](std::int64_t begin, std::int64_t end) { run_range(launch, begin, end); }, grain_);
}

void CompiledKernel::run_range(const runtime::Launch& launch, std::int64_t begin,
                               std::int64_t end) const {
  const auto scratch = allocate_scratch(locals_, name_);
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
