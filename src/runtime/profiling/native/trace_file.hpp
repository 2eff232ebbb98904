// A trace file, which all of a process's accelerators add to. It is complete after each call.
#pragma once

#include <string>
#include <string_view>

namespace kiln::runtime {

/// Empties the file, unless this process has started it already, and returns its absolute path.
/// `%p` stands for the process's id. Throws InvalidArgument if it cannot be written.
std::string start_trace(const std::string& path);

/// Throws std::runtime_error if it cannot.
void append_to_trace(const std::string& absolute_path, std::string_view events);

}  // namespace kiln::runtime
