// Tells users which kernel rule their code breaks, and where.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Instruction;
}

namespace kiln::frontend {

struct Frame {
  std::string function;
  std::string file;
  unsigned line = 0;

  bool operator==(const Frame&) const = default;
};

/// The calls that lead to an instruction, innermost first.
using CallChain = std::vector<Frame>;

struct Violation {
  std::string cause;
  std::string advice;
  CallChain chain{};
};

/// Code that cannot be a kernel. `what()` is in the form of a compiler's messages.
class RuleError : public std::runtime_error {
 public:
  RuleError(std::string_view kernel, std::vector<Violation> all);
  explicit RuleError(Violation violation) : RuleError("", {std::move(violation)}) {}

  std::vector<Violation> violations;
};

/// Follows inlined calls, and then one shortest way to a function that nothing calls.
CallChain call_chain(const llvm::Instruction& instruction);

/// The innermost frame that is not in a system header or one of kiln's.
Frame user_frame(const CallChain& chain);

/// A symbol as people write it, without parameters or template arguments.
std::string readable_name(std::string_view symbol);

}  // namespace kiln::frontend
