#include "passes/checkpoint.hpp"

#include <cstdlib>

#include "ir/validate.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {

void checkpoint(const ir::Module& module, std::string_view last_pass) {
  const char* setting = std::getenv("KILN_VALIDATE");
  if (setting == nullptr || std::string_view(setting) != "1") return;
  try {
    ir::validate(module);
  } catch (const MalformedInput& problem) {
    throw InternalError(format("{} left invalid IR: {}", last_pass, problem.what()));
  }
}

}  // namespace kiln::passes
