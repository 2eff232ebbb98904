// Threads for compiling, which exist only while there is work for them.
#pragma once

#include <functional>

namespace kiln::runtime {

/// Jobs start in order, and must not throw. If no thread can be had, it runs now. A fork waits for
/// one that `holds_up_forks` and is running, so that the child inherits none of its locks.
void run_in_background(const void* owner, std::function<void()> job, bool holds_up_forks);

/// Drops the owner's jobs that have not started, and waits for those that have.
void dismiss_jobs(const void* owner);

/// The same for all jobs. On return the threads have ended.
void dismiss_all_jobs();

}  // namespace kiln::runtime
