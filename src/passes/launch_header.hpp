#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

/// The buffer of the launch's FaultRecord and of what follows it, which is added if need be. As a
/// buffer of its own, it does not make the user's buffers look written.
ir::VariableId fault_record_variable(ir::Module& module);

/// Emits loads from the LaunchHeader, for an entry. An i32 is the low word of its field.
class HeaderReader {
 public:
  /// Gives the module an arguments variable if it has none.
  HeaderReader(ir::Module& module, std::uint32_t header_offset);

  ir::Value extent(ir::Builder& build, unsigned axis, ir::Type type) const;
  ir::Value origin(ir::Builder& build, unsigned axis, ir::Type type) const;
  ir::Value fault_record(ir::Builder& build, ir::VariableId variable) const;
  ir::Value field(ir::Builder& build, std::size_t offset, ir::Type type) const;

 private:
  ir::VariableId arguments_;
  std::uint32_t header_offset_;
};

}  // namespace kiln::passes
