#pragma once

#include <set>
#include <string>

#include "support/code_writer.hpp"
#include "targets/opencl/kernel_layout.hpp"

namespace kiln::opencl {

/// What the printers of a module and of its functions share.
struct PrintedModule {
  const ir::Module& module;
  const KernelLayout& layout;
  const Target& target;
  bool uses_sub_groups;
  std::set<ir::VariableId> loaded_as_volatile{};

  std::string name(ir::FunctionId function) const;
  std::string name(ir::VariableId variable) const;

  /// The address space that a variable is in, as OpenCL C calls it.
  std::string_view space(ir::VariableId variable) const;
};

/// The statements of a function, given that its parameters and variables are declared.
void print_body(const PrintedModule& printed, ir::FunctionId function, CodeWriter& out);

std::string value_name(ir::Value value);

}  // namespace kiln::opencl
