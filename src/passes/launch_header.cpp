#include "passes/launch_header.hpp"

#include <algorithm>

#include "image/launch_abi.hpp"

namespace kiln::passes {

using namespace ir;

VariableId fault_record_variable(Module& module) {
  constexpr const char* name = "fault_record";
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    if (variable.space == Space::buffer && variable.name == name) return id;
  }
  return module.variables.add({name, Space::buffer, 0, alignof(FaultRecord)});
}

HeaderReader::HeaderReader(Module& module, std::uint32_t header_offset)
    : arguments_(module.find_variable(Space::arguments)), header_offset_(header_offset) {
  if (!arguments_) arguments_ = module.variables.add({"arguments", Space::arguments});
  Variable& variable = module.variables[arguments_];
  variable.size = header_offset + sizeof(LaunchHeader);
  variable.alignment = std::max<std::uint32_t>(variable.alignment, alignof(LaunchHeader));
}

Value HeaderReader::extent(Builder& build, unsigned axis, Type type) const {
  return field(build, offsetof(LaunchHeader, extent) + axis * sizeof(std::int64_t), type);
}

Value HeaderReader::origin(Builder& build, unsigned axis, Type type) const {
  return field(build, offsetof(LaunchHeader, origin) + axis * sizeof(std::int64_t), type);
}

Value HeaderReader::fault_record(Builder& build, VariableId variable) const {
  const Value bits = field(build, offsetof(LaunchHeader, fault_record), Type::i64);
  const Value pointer = build.convert(Op::bitcast, Type::ptr, bits);
  const Instruction within{
      Op::within, {pointer}, variable.index, {.alignment = alignof(FaultRecord)}};
  return build.append(within, {Type::ptr}).result();
}

Value HeaderReader::field(Builder& build, std::size_t offset, Type type) const {
  const auto position = static_cast<std::int64_t>(header_offset_ + offset);
  return build.load(type, build.offset(build.address(arguments_), position));
}

}  // namespace kiln::passes
