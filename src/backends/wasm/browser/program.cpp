#include "backends/wasm/browser/program.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::wasm {

LoadedProgram::LoadedProgram(Machine& machine, const Code& code, const std::string& binary)
    : machine_(machine),
      name_(code.name),
      plan_(code.plan),
      number_(machine.programs_loaded++),
      code_bytes_(binary.size()),
      image_(machine.heap, plan_.layout.data.size() + binary.size(), plan_.layout.alignment) {
  const std::string image = plan_.layout.data_at(image_.address()) + binary;
  machine.heap.expect_writes();
  machine.pool.copy(Direction::to_device, image_.address(),
                    reinterpret_cast<std::uintptr_t>(image.data()), {image.size()});
}

void LoadedProgram::launch(const runtime::Launch& launch) const {
  const auto [width, height, depth] = launch.extent;
  const auto number = [](auto integer) { return static_cast<double>(integer); };
  if (number(width) * number(height) * number(depth) > 0x1p52) {
    throw InvalidArgument(format(
        "an extent of {} x {} x {} is more than the 2^52 that wasm can run", width, height, depth));
  }
  const std::int64_t count = width * height * depth;
  const std::uint64_t cache_line = 64;
  const std::uint64_t pitch = round_up(plan_.layout.stack_bytes,
                                       std::max<std::uint64_t>(plan_.layout.alignment, cache_line));
  const Job job{.count = number(count),
                .chunk = number(chunk_for(count, launch.over_groups)),
                .program = number(number_),
                .code = number(image_.address() + plan_.layout.data.size()),
                .code_bytes = number(code_bytes_),
                .data = number(image_.address()),
                .stacks = number(pitch == 0 ? 0 : find_stacks(pitch)),
                .stack_pitch = number(pitch)};
  machine_.heap.expect_writes();
  machine_.pool.launch(job, launch.arguments);
}

/// Many chunks for each worker even out uneven work, and let optimised code take over early.
std::int64_t LoadedProgram::chunk_for(std::int64_t count, bool over_groups) const {
  constexpr std::int64_t chunks_per_worker = 128;
  const std::int64_t share = divide_rounding_up(count, chunks_per_worker * machine_.workers);
  const bool fills_vectors = !over_groups && count >= std::int64_t{lanes} * machine_.workers;
  return round_up<std::int64_t>(share, std::max(plan_.grain, fills_vectors ? lanes : 1));
}

std::uint64_t LoadedProgram::find_stacks(std::uint64_t pitch) const {
  const std::uint64_t alignment = plan_.layout.alignment;
  const std::uint64_t bytes = pitch * machine_.workers + alignment;
  if (bytes > machine_.stacks_bytes) {
    machine_.stacks.reset();
    machine_.stacks_bytes = 0;
    try {
      machine_.stacks = std::make_unique<Block>(machine_.heap, bytes);
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(
          format("no room for the {} bytes of local variables that kernel '{}' has on each of {} "
                 "workers ({}). Keep large arrays in a buffer instead",
                 plan_.layout.stack_bytes, name_, machine_.workers, error.what()));
    }
    machine_.stacks_bytes = bytes;
  }
  return round_up(machine_.stacks->address(), alignment);
}

}  // namespace kiln::wasm
