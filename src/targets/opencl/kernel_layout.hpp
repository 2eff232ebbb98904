// Where a lowered kernel's variables live in OpenCL, which has no variables outside functions. The
// printer follows it, and the Plan tells the driver.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "targets/opencl/target.hpp"

namespace kiln::opencl {

/// The kernel's parameters are, in order: the arguments, the buffers, and the constants if any.
struct KernelLayout {
  KernelLayout(const ir::Module& module, const Target& target);

  struct Buffer {
    ir::VariableId variable;
    std::uint32_t position;  ///< Of a pointer to it, in the arguments.
  };

  std::uint64_t argument_bytes = 0;  ///< A multiple of their alignment.
  bool passes_arguments_by_value = true;
  std::vector<Buffer> buffers;

  /// All constants, which go in one buffer. OpenCL's own constant memory may be as small as 64 KiB
  /// in 8 variables, and on GPUs it is slow when threads read different places.
  std::string constants;
  std::map<ir::VariableId, std::uint64_t> constant_offsets;

  /// The entry declares all variables, and hands each function those that it reaches. Even a local
  /// that one function alone accesses may be its caller's, and must last from one call to the next.
  std::set<ir::VariableId> variables;
  Table<ir::Function, std::set<ir::VariableId>> borrowed;

  /// How many buffers the device's limit on parameters leaves room for.
  static std::uint64_t most_buffers(const Target& target);

  /// Tagged pointers make each variable look aligned for any access, and code such as memcpy goes
  /// by what it sees.
  static std::uint32_t alignment_of(const ir::Variable& variable);

 private:
  void find_variables(const ir::Module& module);
  void place(const ir::Module& module, ir::VariableId id);
};

}  // namespace kiln::opencl
