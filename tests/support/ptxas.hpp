// Checks PTX with NVIDIA's assembler, which needs no GPU.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include "os/process.hpp"
#include "support/format.hpp"

namespace kiln::testing {

/// The ptxas in CUDA_PATH, on the PATH or in /usr/local/cuda, if there is one.
inline std::optional<std::string> find_ptxas() {
  std::istringstream directories(format("{}/bin:{}:/usr/local/cuda/bin",
                                        os::environment_variable("CUDA_PATH").value_or(""),
                                        os::environment_variable("PATH").value_or("")));
  for (std::string directory; std::getline(directories, directory, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(directory) / "ptxas";
    if (access(candidate.c_str(), X_OK) == 0) return candidate.string();
  }
  return std::nullopt;
}

/// What ptxas says against the text. Empty if it assembles. Safe to call from many threads.
inline std::string ptxas_errors(const std::string& ptx) {
  static std::atomic<int> runs = 0;
  const std::filesystem::path directory =
      std::filesystem::temp_directory_path() / format("kiln-ptx-{}-{}", getpid(), runs++);
  std::filesystem::create_directory(directory);
  std::ofstream(directory / "kernel.ptx") << ptx;
  // The optimiser finds no further errors, and takes most of the time.
  const std::string command = format("cd '{}' && '{}' -arch=sm_90 -O0 kernel.ptx >log 2>&1",
                                     directory.string(), find_ptxas().value_or("ptxas"));
  std::ostringstream errors;
  if (std::system(command.c_str()) != 0) {  // NOLINT(bugprone-command-processor)
    errors << "ptxas failed:\n" << std::ifstream(directory / "log").rdbuf();
  }
  std::filesystem::remove_all(directory);
  return errors.str();
}

}  // namespace kiln::testing
