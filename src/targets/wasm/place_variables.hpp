#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "passes/pass.hpp"

namespace kiln::wasm {

/// What a kernel needs of the linear memory, besides its buffers.
struct Layout {
  /// The data, which all workers share: the launch's arguments, as zeros here, and then the
  /// constants.
  std::string data;
  std::vector<std::uint32_t> pointers;  ///< Where `data` holds an offset from its own start.
  std::uint64_t stack_bytes = 0;        ///< For each worker.
  std::uint32_t alignment = 1;          ///< Of both.

  /// The data as it must be at that address.
  std::string data_at(std::uint32_t address) const;
};

/// Turns each `address` into an offset from the data or from the stack. The entry, and each
/// function that needs them, gets those two pointers as its last parameters. Calls never recurse,
/// so each local variable has a fixed place on the stack.
Layout place_variables(ir::Module& module, std::uint32_t header_offset);

}  // namespace kiln::wasm

namespace kiln::passes {
KILN_PASS(wasm::place_variables);
}  // namespace kiln::passes
