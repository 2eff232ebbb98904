#include "support/image_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <span>

#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/memory/atomics.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::testing {

using namespace ir;

namespace {

/// Runs the entry with each `launch_index` from `first_x` up to `end`.
std::vector<std::string> run(Module module, Image image, const LaunchHeader& range,
                             const DivisorPlan& divisors, std::int64_t first_x,
                             std::array<std::int64_t, 2> end) {
  constexpr std::size_t buffer_bytes = 16 << 10;
  constexpr std::uint64_t first_element = 4096;
  Variable& arguments = module.variables[module.find_variable(Space::arguments)];
  arguments.bytes.assign(arguments.size = header + sizeof range, '\0');
  std::memcpy(&arguments.bytes[16], &image, sizeof image);
  std::memcpy(&arguments.bytes[header], &range, sizeof range);
  divisors.write_reciprocals(std::as_writable_bytes(std::span(arguments.bytes)));
  std::vector<VariableId> buffers;
  for (const VariableId id : module.variables.handles()) {
    Variable& buffer = module.variables[id];
    if (buffer.space != Space::buffer) continue;
    buffer.bytes.resize(buffer.size = buffer_bytes);
    std::ranges::generate(buffer.bytes,
                          std::minstd_rand(static_cast<unsigned>(buffer.name.size())));
    const std::size_t position = buffer.name == "out" ? 8 : 0;
    std::memcpy(&arguments.bytes[position], &first_element, 8);
    arguments.relocations.push_back({position, id});
    buffers.push_back(id);
  }

  passes::expand_atomics(module, {.any = false});
  Interpreter machine(module);
  auto& [x, y, z] = machine.launch_index;
  for (y = 0; std::cmp_less(y, end[1]); ++y) {
    for (x = first_x; std::cmp_less(x, end[0]); ++x) machine.call(module.entry, {});
  }
  std::vector<std::string> contents;
  for (const VariableId id : buffers) {
    if (module.variables[id].name != "in") contents.push_back(machine.snapshot(id).bytes);
  }
  return contents;
}

}  // namespace

Module kernel(std::string_view body, unsigned alignment) {
  Module module = parse(format(R"(
    variable @arguments arguments size 32 align 8
    variable @in buffer size 0 align 1
    variable @out buffer size 0 align 1
    variable @local local size 64 align 4
    entry function @k() {{
      %arguments: ptr = address @arguments
      %p0: ptr = load %arguments [align 8]
      %in: ptr = within @in %p0 [align {0}]
      %a1: ptr = offset %arguments, i64 8
      %p1: ptr = load %a1 [align 8]
      %out: ptr = within @out %p1 [align {0}]
      %a2: ptr = offset %arguments, i64 16
      %width: i32 = load %a2 [align 4]
      %a3: ptr = offset %arguments, i64 20
      %height: i32 = load %a3 [align 4]
      %a4: ptr = offset %arguments, i64 24
      %pitch: i32 = load %a4 [align 4]
      %a5: ptr = offset %arguments, i64 28
      %shift: i32 = load %a5 [align 4]
      {1}
      ret
    }})",
                               alignment, body));
  module.variables[module.find_variable(Space::arguments)].views = {{0, VariableId{1}, alignment},
                                                                    {8, VariableId{2}, alignment}};
  return module;
}

Module elementwise(int size, std::string_view body, unsigned alignment) {
  return kernel(format(R"(
      %x: i32 = launch_index x
      %wide: i64 = sext %x
      %bytes: i64 = mul %wide, i64 {}
      %from: ptr = offset %in, %bytes
      %to: ptr = offset %out, %bytes
      {})",
                       size, body),
                alignment);
}

std::vector<std::string> run_over_extent(Module module, Image image, const LaunchHeader& range,
                                         const DivisorPlan& divisors) {
  return run(std::move(module), image, range, divisors, range.origin[0],
             {range.extent[0], range.extent[1]});
}

std::vector<std::string> run_in_groups(Module module, const passes::GroupShape& group,
                                       std::uint32_t step, Image image, const LaunchHeader& range) {
  module.group_size = group;
  passes::lower_exchanges(module, {.warp_size = 1});
  passes::lower_groups_to_loops(module, 1, 1, header);
  return run(std::move(module), image, range, {}, 0,
             {divide_rounding_up<std::int64_t>(range.extent[0] - range.origin[0], step),
              divide_rounding_up<std::int64_t>(range.extent[1], group[1])});
}

}  // namespace kiln::testing
