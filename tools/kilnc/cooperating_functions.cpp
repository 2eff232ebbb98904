#include "kilnc/cooperating_functions.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/extract/places.hpp"
#include "kilnc/objects/object_file.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {

using namespace llvm;

std::vector<std::string> options_to_keep_calls_in_place(const std::string& object) {
  const std::string bytes = read_file(object).value_or("");
  const auto contents = read_object({bytes, object});
  if (!contents || contents->bitcode.empty() ||
      (none_of(contents->needed, frontend::needs_group) &&
       !frontend::cpp_abi::mentions(frontend::cpp_abi::Kind::entry, contents->bitcode.front()))) {
    return {};
  }

  LLVMContext context;
  auto module = parseBitcodeFile({contents->bitcode.front(), object}, context);
  if (!module) {
    throw std::runtime_error(kiln::format("{}: {}", object, toString(module.takeError())));
  }
  std::vector<std::string> options;
  const auto force = [&](const Function& function, std::string_view how, std::string_view what) {
    options.emplace_back("-mllvm");
    options.push_back(kiln::format("-force-{}={}:{}", how, function.getName().str(), what));
  };
  std::vector<const Function*> inlined;
  for (const Function* function : frontend::functions_to_keep_in_place(**module)) {
    if (function->isDeclaration() || function->hasOptNone()) continue;
    if (function->hasFnAttribute(Attribute::AlwaysInline)) {
      inlined.push_back(function);
      continue;
    }
    if (function->hasOptSize()) force(*function, "remove-attribute", "optsize");
    if (function->hasMinSize()) force(*function, "remove-attribute", "minsize");
    force(*function, "attribute", "noinline");
    force(*function, "attribute", "optnone");
    force(*function, "attribute", "noduplicate");
  }
  // These are simplified before they are inlined, which could copy the calls between them. kiln's
  // own are written to survive that, so a file that has only those is not compiled again.
  if (!options.empty()) {
    for (const Function* function : inlined) force(*function, "attribute", "noduplicate");
  }
  for (const Function* function : frontend::functions_that_may_not_end(**module)) {
    if (!function->hasOptNone()) force(*function, "remove-attribute", "mustprogress");
  }
  return options;
}

}  // namespace kiln::kilnc
