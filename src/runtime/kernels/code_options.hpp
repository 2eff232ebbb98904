#pragma once

#include <optional>

#include "image/thread_memory.hpp"
#include "kiln/device.hpp"
#include "runtime/backend.hpp"

namespace kiln {
struct AcceleratorOptions;
}

namespace kiln::runtime {

/// The AcceleratorOptions that bear on a kernel's code, with each one decided.
struct CodeOptions {
  bool checked = false;
  bool fast_math = false;
  bool reproducible_math = false;
  DoubleMode doubles = DoubleMode::exact;  ///< Always that, where doubles are not emulated.
  std::optional<bool> coarsen{};           ///< Undecided, if kiln is to choose for each launch.
  std::optional<bool> auto_specialize{};   ///< Undecided, if it is to happen in the background.
  thread_memory::Sizes thread_memory{};
  Quirks quirks{};  ///< Of the device.
};

/// Takes what is not set from the environment. Throws InvalidArgument if two choices conflict.
CodeOptions decide_code_options(const AcceleratorOptions& options, Backend backend);

}  // namespace kiln::runtime
