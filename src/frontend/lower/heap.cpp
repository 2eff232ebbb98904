#include "frontend/lower/heap.hpp"

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

bool frees(StringRef symbol) {
  return symbol == "free" || cpp_abi::is(cpp_abi::Kind::operator_delete, symbol);
}

/// The function of C that does the same as a call, and its arguments.
std::pair<StringRef, SmallVector<Value*>> in_c(CallInst& call) {
  const StringRef symbol = callee_name(call);
  if (!cpp_abi::is(cpp_abi::Kind::mangled, symbol))
    return {symbol, to_vector_of<Value*>(call.args())};
  Value* first = call.getArgOperand(0);
  if (frees(symbol)) return {"free", {first}};
  if (symbol.contains("align_val_t")) return {"aligned_alloc", {call.getArgOperand(1), first}};
  return {"malloc", {first}};
}

}  // namespace

bool link_heap(Module& module) {
  GlobalVariable* kept = module.getNamedGlobal(allocator_name);
  if (!kept) return false;
  const auto allocator = [&](StringRef name) {
    const auto index = find(heap_functions, name) - heap_functions.begin();
    return cast<Function>(kept->getInitializer()->getOperand(index));
  };
  std::vector<CallInst*> calls;
  for (Function& function : module) {
    if (uses_heap(function.getName())) append_range(calls, calls_to(module, function.getName()));
  }
  const bool allocates = any_of(calls, [](CallInst* call) { return !frees(callee_name(*call)); });
  for (CallInst* call : calls) {
    const auto [name, arguments] = in_c(*call);
    replace(*call, IRBuilder<>(call).CreateCall(allocator(allocates ? name : "free_without_heap"),
                                                arguments));
  }
  kept->eraseFromParent();
  return allocates;
}

}  // namespace kiln::frontend
