// Threads for compiling, which exist only while there is work for them.
#pragma once

#include <functional>

namespace kiln::runtime {

/// Jobs start in order, and must not throw. If no thread can be had, it runs now. When the program
/// ends, all jobs are dismissed.
void run_in_background(const void* owner, std::function<void()> job);

/// Drops the owner's jobs that have not started, and waits for those that have.
void dismiss_jobs(const void* owner);

}  // namespace kiln::runtime
