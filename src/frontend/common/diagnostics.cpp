#include "frontend/common/diagnostics.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>

#include "frontend/common/cpp_abi.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

bool is_kilns(const Frame& frame) { return frame.file.find("include/kiln/") != std::string::npos; }

bool is_users(const Frame& frame) {
  return frame.line != 0 && !is_kilns(frame) && !frame.function.starts_with("std::") &&
         !frame.file.starts_with("/usr/include/") && !frame.file.starts_with("/usr/lib/") &&
         !frame.file.starts_with("/usr/local/include/") &&
         frame.file.find("/include/c++/") == std::string::npos &&
         frame.file.find("/sysroot/include/") == std::string::npos;
}

std::string describe(std::string_view kernel, const Violation& violation) {
  const Frame place = user_frame(violation.chain);
  std::string text = place.file.empty() ? "kilnc: " : format("{}:{}: ", place.file, place.line);
  text += format("error: kernel '{}' {}\n", kernel, violation.cause);
  CallChain chain = violation.chain;
  while (chain.size() > 1 && is_kilns(chain.back())) chain.pop_back();
  if (!chain.empty()) text += "  call chain, from the kernel:\n";
  for (const Frame& frame : llvm::reverse(chain)) {
    if (frame.file.empty()) continue;
    text += format("    {}  ({}:{})\n", frame.function, frame.file, frame.line);
  }
  return text + format("  help: {}\n", violation.advice);
}

/// The calls on a shortest way from a function with no callers down to `function`, innermost first.
std::vector<const llvm::Instruction*> calls_to(const llvm::Function& function) {
  std::map<const llvm::Function*, std::vector<const llvm::Instruction*>> ways{{&function, {}}};
  for (std::deque queue{&function}; !queue.empty(); queue.pop_front()) {
    const llvm::Function* callee = queue.front();
    if (!callee->hasLocalLinkage()) return ways[callee];
    for (const llvm::User* user : callee->users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (!call || !ways.emplace(call->getFunction(), ways[callee]).second) continue;
      ways[call->getFunction()].push_back(call);
      queue.push_back(call->getFunction());
    }
  }
  return {};
}

void append_frames(CallChain& chain, const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  // The optimiser drops the location of code that it moves or merges. A neighbour's is close.
  for (const llvm::User* user : instruction.users()) {
    if (!location) location = llvm::cast<llvm::Instruction>(user)->getDebugLoc().get();
  }
  for (const llvm::Instruction* next = &instruction; !location && next;) {
    location = next->getDebugLoc().get();
    next = next->getNextNode();
  }
  for (; location; location = location->getInlinedAt()) {
    const llvm::DISubprogram* function = location->getScope()->getSubprogram();
    chain.push_back({function->getName().str(), location->getFilename().str(),
                     location->getLine() != 0 ? location->getLine() : function->getLine()});
  }
}

std::string without_template_arguments(std::string_view name) {
  const std::size_t operator_name = name.rfind("operator");
  std::string result;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (index == operator_name && depth == 0) {  // Its own symbol may be an angle bracket.
      return result.append(name.substr(index, name.find('<', index + sizeof "operator<") - index));
    }
    depth += name[index] == '<' ? 1 : 0;
    if (depth == 0) result += name[index];
    depth -= name[index] == '>' && depth > 0 ? 1 : 0;
  }
  return result;
}

/// Erases each stretch that starts with `first` and runs through the next `last`.
void erase_each(std::string& text, std::string_view first, std::string_view last) {
  for (std::size_t at = 0; (at = text.find(first, at)) != std::string::npos;) {
    text.erase(at, text.find(last, at) + last.size() - at);
  }
}

}  // namespace

RuleError::RuleError(std::string_view kernel, std::vector<Violation> all)
    : std::runtime_error(
          join(all, "", [&](const Violation& one) { return describe(kernel, one); })),
      violations(std::move(all)) {}

CallChain call_chain(const llvm::Instruction& instruction) {
  CallChain chain;
  append_frames(chain, instruction);
  for (const llvm::Instruction* call : calls_to(*instruction.getFunction())) {
    append_frames(chain, *call);
  }
  return chain;
}

Frame user_frame(const CallChain& chain) {
  const auto found = std::ranges::find_if(chain, is_users);
  if (found != chain.end()) return *found;
  return chain.empty() ? Frame{} : chain.front();
}

std::string readable_name(std::string_view symbol) {
  std::string name = cpp_abi::demangled(symbol);
  if (name == symbol) return name;
  erase_each(name, "[abi:", "]");
  name = without_template_arguments(name);
  if (name.starts_with("std::__1::") || name.starts_with("std::__2::"))
    name.replace(0, sizeof "std::__1::" - 1, "std::");  // libc++'s version.
  const bool in_closure =
      name.find("::$_") != std::string::npos || name.find("'lambda") != std::string::npos;
  if ((in_closure || name.starts_with("$_")) && name.ends_with("::operator()")) return "lambda";
  erase_each(name, "(anonymous namespace)", "::");
  return name;
}

}  // namespace kiln::frontend
