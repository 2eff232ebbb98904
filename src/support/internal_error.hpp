#pragma once

#include <stdexcept>
#include <string>

namespace kiln {

/// A fault in kiln itself, as opposed to a mistake in the user's program.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& what)
      : std::logic_error("internal error in kiln (please report it): " + what) {}
};

inline void ensure(bool holds, const char* expectation) {
  if (!holds) throw InternalError(std::string("expected that ") + expectation);
}

}  // namespace kiln
