#include "frontend/rules/size.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/common/diagnostics.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr std::uint64_t most_instructions = 10'000'000;

class InlinedSizes {
 public:
  /// A recursive call, which is another rule's business, counts as nothing.
  std::uint64_t of(const Function& function) {
    if (const auto [known, is_new] = sizes_.try_emplace(&function, 0); !is_new) {
      return known->second;
    }
    std::uint64_t size = 0;
    for (const Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call ? call->getCalledFunction() : nullptr;
      size += callee && callee->hasFnAttribute(Attribute::AlwaysInline) ? of(*callee) : 1;
      if (size <= most_instructions) continue;
      throw RuleError(
          {format("has more than {} operations once its calls are inlined", most_instructions),
           "turn repeated calls into loops. A function is inlined everywhere if it is "
           "always_inline, or if it uses its group, warp or shared memory",
           call_chain(instruction)});
    }
    return sizes_[&function] = size;
  }

 private:
  DenseMap<const Function*, std::uint64_t> sizes_;
};

}  // namespace

void check_inlined_size(const Module& module) {
  InlinedSizes sizes;
  for (const Function& function : module) sizes.of(function);
}

}  // namespace kiln::frontend
