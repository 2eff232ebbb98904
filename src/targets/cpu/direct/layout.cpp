#include "targets/cpu/direct/layout.hpp"

#include <algorithm>
#include <cstring>

#include "support/bits.hpp"

namespace kiln::cpu::direct {

using namespace ir;

Layout::Layout(const Module& module, std::uint32_t lanes)
    : vector_type(with_lanes(Type::f32, std::max(lanes, 4U))),
      module_(module),
      functions_(module.functions),
      constants_(module.variables) {
  constexpr std::uint32_t word = sizeof(std::uint64_t);
  add_to_frame(std::uint64_t{entry_parameters} * word, word);
  const auto add_places = [&](const Types& types, std::vector<std::int64_t>& places) {
    for (const Type type : types) {
      const std::uint32_t bytes = lanes_of(type) * word;
      places.push_back(add_to_frame(bytes, std::min(bytes, widest_vector)));
    }
  };
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    OfFunction& own = functions_[id] = {add_label()};
    if (id == module.entry) {
      for (std::int64_t index = 1; index < entry_parameters; ++index)
        own.parameters.push_back(index * word);
    } else {
      add_places(function.types(function.parameters), own.parameters);
      add_places(function.result_types, own.results);
    }
  }

  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    if (variable.space == Space::constant)
      constants_[id] = append(variable.bytes, variable.alignment);
  }
  for (const VariableId id : module.variables.handles()) {
    for (const auto& [position, target] : module.variables[id].relocations) {
      char* const place = &data[relocations.emplace_back(constants_[id] + position)];
      std::int64_t offset = 0;
      std::memcpy(&offset, place, sizeof offset);
      offset += constants_[target];
      std::memcpy(place, &offset, sizeof offset);
    }
  }
}

std::int64_t Layout::place_of(FunctionId function, VariableId variable) {
  const Variable& facts = module_.variables[variable];
  if (facts.space == Space::constant) return constants_[variable];
  const auto [entry, is_new] = locals_.try_emplace({function, variable});
  if (is_new) entry->second = add_to_frame(facts.size, facts.alignment);
  return entry->second;
}

std::int64_t Layout::add_to_frame(std::uint64_t bytes, std::uint32_t alignment) {
  const auto place = round_up<std::uint64_t>(frame_bytes, alignment);
  frame_bytes = place + bytes;
  frame_alignment = std::max(frame_alignment, alignment);
  return static_cast<std::int64_t>(place);
}

std::int64_t Layout::add_to_data(const std::string& bytes) {
  const auto [entry, is_new] = literals_.try_emplace(bytes);
  if (is_new) entry->second = append(bytes, bytes.size());
  return entry->second;
}

std::int64_t Layout::append(const std::string& bytes, std::size_t alignment) {
  const std::size_t place = round_up(data.size(), alignment);
  data.resize(place);
  data += bytes;
  return static_cast<std::int64_t>(place);
}

}  // namespace kiln::cpu::direct
