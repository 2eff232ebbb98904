// What becomes of kiln's objects when the process forks or exits. Neither happens to a page.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "kiln/device.hpp"

namespace kiln::runtime {

/// How many forks lie between this process and the one that first used kiln.
int fork_count();

/// Comes before any use of a back end's driver. Throws BackendUnavailable if this process was
/// forked from one that had used it, since the driver's threads and devices have stayed there.
void claim_driver(Backend backend);

/// Calls `finish` when the program exits, before any driver's globals are gone, if `owner` is still
/// alive then. It may be called twice. A page does not have this function.
void finish_at_exit(std::weak_ptr<const void> owner, std::function<void()> finish);
/// Whether that has happened.
bool is_exiting();

/// As std::make_shared, for what holds a driver's objects. The child of a fork never destroys it,
/// since that may wait for threads which the child does not have.
template <class T, class... Arguments>
std::shared_ptr<T> make_shared_in_process(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [forks = fork_count()](T* object) {
            if (forks == fork_count()) delete object;
          }};
}

}  // namespace kiln::runtime
