// Other programs, scratch files, and where kiln is installed.
#pragma once

#include <filesystem>
#include <string>

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// A step has failed and has said why. kilnc ends with its status.
struct StepFailed {
  int status;
};

/// Throws StepFailed unless the command succeeds. Its two streams can go to files.
void run(const Words& command, const std::filesystem::path& output = {},
         const std::filesystem::path& errors = {});

/// Throws std::runtime_error if there is no such program.
std::filesystem::path find_program(const std::string& name);

/// A text that changes when the file does.
std::string stamp_of(const std::filesystem::path& file);

std::filesystem::path own_path();
std::filesystem::path include_directory();
std::filesystem::path library_directory();

class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  std::string file(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace kiln::kilnc
