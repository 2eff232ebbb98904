// The computer, as far as this process may use it.
//
// The headers of this folder are all that the run time knows of the operating system. Each system
// has a folder of its own for their definitions. Paths and other texts are UTF-8.
#pragma once

#include <cstdint>
#include <string>

namespace kiln::os {

/// The cores that this process may run on. At least one.
int usable_cores();

/// The processor's name as its maker gives it, or "CPU".
std::string processor_name();

/// The most memory that this process could ever hold, within its container's limit.
std::int64_t host_memory_bytes();

/// How much more the whole machine could give now.
std::int64_t available_host_memory_bytes();

}  // namespace kiln::os
