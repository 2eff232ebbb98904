#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "ir/module.hpp"
#include "targets/cpu/target.hpp"

namespace kiln::cpu {

#if defined(_WIN32)  // Generated code has the convention of Linux everywhere.
#define KILN_ROW_CONVENTION __attribute__((sysv_abi))
#else
#define KILN_ROW_CONVENTION
#endif

/// Runs the indices from `x_begin` up to `x_end` of one row. In a launch of groups, each is a
/// group's. `scratch` is as LocalLayout says.
using RowFunction = KILN_ROW_CONVENTION void(const std::byte* arguments, std::byte* scratch,
                                             std::int64_t x_begin, std::int64_t x_end,
                                             std::int64_t y, std::int64_t z);
inline constexpr const char* row_function_name = "kiln_row";

/// Where kiln IR leaves a result unspecified, the
/// text gives some value, and never LLVM's poison or undefined behaviour.
std::string print_llvm(const ir::Module& module, const Target& target);

}  // namespace kiln::cpu
