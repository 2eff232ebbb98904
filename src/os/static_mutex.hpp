#pragma once

#include <mutex>

namespace kiln::os {

/// A mutex for a global. It works before any constructor has run, and after all destructors.
#if defined(_WIN32)
class StaticMutex {
 public:
  void lock();
  void unlock();

 private:
  void* state_ = nullptr;
};
#else
using StaticMutex = std::mutex;
#endif

}  // namespace kiln::os
