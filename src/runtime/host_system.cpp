// What is the same everywhere. The rest is in native/ and browser/.
#include "runtime/host_system.hpp"

#include <cstdlib>

namespace kiln::runtime {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return {};
  return value;
}

}  // namespace kiln::runtime
