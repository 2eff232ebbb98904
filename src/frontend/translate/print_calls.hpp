// printf, puts and putchar. Strings never leave the host, so each is written into the format.
#pragma once

#include <llvm/IR/Instructions.h>

#include <string>
#include <vector>

namespace kiln::frontend {

/// Gives each choice of string, as in `puts(odd ? "odd" : "even")`, a call of its own.
void split_print_calls(llvm::Function& function);

struct Print {
  std::string format;
  std::vector<const llvm::Value*> numbers;
};

/// Throws RuleError if a string is not a constant, or the format and the arguments disagree.
Print read_print_call(const llvm::CallInst& call);

}  // namespace kiln::frontend
