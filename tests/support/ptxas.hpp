// Checks PTX with NVIDIA's assembler, which needs no GPU.
#pragma once

#include <optional>
#include <string>

namespace kiln::testing {

/// The ptxas in CUDA_PATH, on the PATH or in /usr/local/cuda, if there is one.
const std::optional<std::string>& find_ptxas();

/// What ptxas says against the text. Empty if it assembles. Safe to call from many threads.
std::string ptxas_errors(const std::string& ptx);

}  // namespace kiln::testing
