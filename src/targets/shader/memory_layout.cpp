#include "targets/shader/memory_layout.hpp"

#include "support/bits.hpp"

namespace kiln::shader {

using namespace ir;

namespace {

/// Uniform memory is made of vectors of four words.
constexpr std::uint64_t vector_bytes = 16;

}  // namespace

MemoryLayout::MemoryLayout(const Module& module, std::string kernel_name,
                           const passes::FlatAddresses& addresses)
    : uses(passes::find_variable_uses(module)), places(module.variables, scratch_place) {
  const Variable& arguments = module.variables[module.find_variable(Space::arguments)];
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    if (variable.space == Space::constant && uses[id].is_accessed) {
      places[id] = static_cast<std::uint32_t>(plan.constants.size() / byte_size(Type::i32));
      plan.constants += variable.bytes;
    }
    LaunchPlan::Buffer buffer{{}, uses[id].is_accessed, uses[id].is_written || uses[id].is_atomic};
    for (const KnownView& view : arguments.views) {
      if (view.buffer == id) buffer.pointers.push_back(view.offset);
    }
    if (buffer.pointers.empty()) {
      plan.has_scratch |= variable.space == Space::buffer && buffer.is_accessed;
      continue;
    }
    places[id] = static_cast<std::uint32_t>(plan.buffers.size());
    plan.buffers.push_back(std::move(buffer));
  }
  plan.kernel_name = std::move(kernel_name);
  plan.constants.resize(round_up<std::uint64_t>(plan.constants.size(), vector_bytes));
  plan.argument_bytes = static_cast<std::uint32_t>(round_up(arguments.size, vector_bytes));
  plan.first_buffer_address = addresses.first_free;
  plan.mixes_addresses = addresses.mixes_buffers;
}

}  // namespace kiln::shader
