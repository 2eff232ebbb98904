// Stands for the CPU module of another version of kiln.

#include "backends/cpu/module/abi.hpp"

const KilnCpuModule* kiln_cpu_module() {
  static KilnCpuModule module;
  module.abi_version = kiln::cpu::module_abi_version + 1;
  return &module;
}
