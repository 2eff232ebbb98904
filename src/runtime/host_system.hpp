// What the run time asks of the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace kiln::runtime {

/// The cores that this process may run on. At least one.
int usable_cores();

/// The processor's name as its maker gives it, or "CPU".
std::string processor_name();

/// The most memory that this process could ever hold, within its container's limit.
std::int64_t host_memory_bytes();

/// How much more the whole machine could give now.
std::int64_t available_host_memory_bytes();

/// A hint for a large allocation, which saves page faults and address translation.
void prefer_large_pages(void* start, std::size_t bytes);

/// Empty if it is unknown.
std::string executable_directory();

/// A variable that is empty counts as not set. In a page, kiln's come from Module.kilnSettings.
std::optional<std::string> environment_variable(const char* name);

/// Whether the calling thread has used most of its stack.
bool is_stack_low();

}  // namespace kiln::runtime
