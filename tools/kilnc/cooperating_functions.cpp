#include "kilnc/cooperating_functions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <array>
#include <stdexcept>

#include "kilnc/object_file.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

constexpr std::array<StringLiteral, 9> known_by_place{
    "kiln_shared_array", "kiln_barrier",      "kiln_barrier_count",
    "kiln_ballot",       "kiln_shuffle",      "kiln_shuffle_xor",
    "kiln_shuffle_up",   "kiln_shuffle_down", "kiln_warp_barrier"};

/// The intrinsics, and all functions that lead to one.
SetVector<const Function*> cooperating_functions(const Module& module) {
  SetVector<const Function*> found;
  for (const StringRef name : known_by_place) {
    if (const Function* intrinsic = module.getFunction(name)) found.insert(intrinsic);
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const User* user : found[next]->users()) {
      if (const auto* call = dyn_cast<CallBase>(user)) found.insert(call->getFunction());
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> options_to_keep_calls_in_place(const std::string& object) {
  const std::string bytes = read_file(object).value_or("");
  const auto contents = read_object({bytes, object});
  const auto is_known_by_place = [](StringRef name) { return is_contained(known_by_place, name); };
  if (!contents || contents->bitcode.empty() || none_of(contents->needed, is_known_by_place)) {
    return {};
  }

  LLVMContext context;
  auto module = parseBitcodeFile({contents->bitcode, object}, context);
  if (!module) {
    throw std::runtime_error(kiln::format("{}: {}", object, toString(module.takeError())));
  }
  std::vector<std::string> options;
  for (const Function* function : cooperating_functions(**module)) {
    if (function->isDeclaration() || function->hasOptNone() ||
        function->hasFnAttribute(Attribute::AlwaysInline)) {
      continue;
    }
    const auto force = [&](std::string_view how, std::string_view attribute) {
      options.emplace_back("-mllvm");
      options.push_back(kiln::format("-force-{}={}:{}", how, function->getName().str(), attribute));
    };
    if (function->hasOptSize()) force("remove-attribute", "optsize");
    if (function->hasMinSize()) force("remove-attribute", "minsize");
    force("attribute", "noinline");
    force("attribute", "optnone");
  }
  return options;
}

}  // namespace kiln::kilnc
