#include "frontend/common/known_functions.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/ModRef.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>
#include "frontend/common/cpp_abi.hpp"
#include "image/thread_memory.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;
using ir::Op;

constexpr std::array group_ops{Op::thread_index,    Op::group_index,   Op::group_size,
                               Op::group_count,     Op::lane,          Op::warp_size,
                               Op::barrier,         Op::barrier_count, Op::shuffle,
                               Op::shuffle_up,      Op::shuffle_down,  Op::shuffle_xor,
                               Op::ballot,          Op::warp_barrier,  Op::dynamic_shared_size,
                               Op::group_is_whole,  Op::matrix_unit,   Op::is_known,
                               Op::allocate_shared, Op::assembly};

void mark_pure(Function& function) {
  function.setDoesNotAccessMemory();
  function.setNoSync();
  function.addFnAttr(Attribute::Speculatable);
}

void mark_not_negative(Function& function) {
  const unsigned width = function.getReturnType()->getIntegerBitWidth();
  function.addRangeRetAttr({APInt::getZero(width), APInt::getSignedMaxValue(width)});
}

void describe_intrinsic(Function& function) {
  const StringRef symbol = function.getName();
  const std::optional<Op> op = op_called(symbol);
  if (prints(symbol)) {
    function.addFnAttr(Attribute::NoMerge);  // Its format must stay a constant.
  } else if (!op) {
    mark_pure(function);
  } else if (*op == Op::assembly) {
    function.addFnAttr(Attribute::NoMerge);  // Its text must stay a constant.
    function.setConvergent();
    function.addParamAttr(
        1, Attribute::getWithCaptureInfo(function.getContext(), CaptureInfo::none()));
  } else if (is_pure(*op)) {
    mark_pure(function);
    if (function.arg_empty() || info(*op).immediate == ir::Immediate::axis) {
      mark_not_negative(function);
    }
  } else {
    function.setConvergent();
    // Two with different sizes would become one with a size that is no constant.
    if (*op == Op::allocate_shared) function.addFnAttr(Attribute::NoMerge);
    const bool orders_memory = *op == Op::barrier || *op == Op::barrier_count ||
                               *op == Op::warp_barrier || *op == Op::fence;
    if (!orders_memory) function.setOnlyAccessesInaccessibleMemory();
  }
}

/// Unlike the host's functions, builtins leave errno alone.
void describe_builtin(Function& function, const ir::Function& source) {
  const auto is_pointer = [](const Argument& each) { return each.getType()->isPointerTy(); };
  if (none_of(function.args(), is_pointer)) return mark_pure(function);
  function.setOnlyAccessesArgMemory();
  // In a page, a pair of results comes back through a pointer that the source does not have.
  const bool may_write = function.getReturnType()->isVoidTy() || source.is_declaration() ||
                         source.contains(Op::store) || source.contains(Op::call);
  if (!may_write) function.setOnlyReadsMemory();
  function.setNoSync();
}

}  // namespace

std::optional<Op> op_called(StringRef symbol) {
  if (!symbol.consume_front("kiln_")) return std::nullopt;
  if (symbol == "launch_index" || symbol == "launch_long_index") return Op::launch_index;
  if (symbol == "view_address") return Op::bitcast;
  if (symbol == "group_fence") return Op::fence;
  const bool any_op = symbol.consume_front("op_");
  const auto* found = std::ranges::find(ir::op_table, std::string_view(symbol), &ir::OpInfo::name);
  const auto op = static_cast<Op>(found - ir::op_table.begin());
  if (found == ir::op_table.end() || !(any_op || is_contained(group_ops, op))) return std::nullopt;
  return op;
}

bool needs_group(StringRef symbol) {
  const std::optional<Op> op = op_called(symbol);
  return op ? is_contained(group_ops, *op)
            : symbol == "kiln_shared_array" || symbol == "kiln_dynamic_shared";
}

bool prints(StringRef symbol) {
  // For Emscripten, LLVM turns printf into one of the last two where it can.
  return is_contained<StringRef>(
      {"printf", "__printf_chk", "puts", "putchar", "iprintf", "__small_printf"}, symbol);
}

bool is_intrinsic(StringRef symbol, const ir::Module& builtins) {
  return op_called(symbol) || needs_group(symbol) || prints(symbol) || symbol == "kiln_check" ||
         is_contained<StringRef>(
             {"kiln_require", "kiln_check_halo", mirror_address_function, is_mirrored_function,
              relinks_mirror_function, thread_memory::stack.size_function,
              thread_memory::heap.size_function},
             symbol) ||
         (symbol.starts_with("kiln_") && builtins.find_function(symbol));
}

bool uses_heap(StringRef symbol) {
  const bool is_operator = cpp_abi::is(cpp_abi::Kind::operator_new, symbol) ||
                           cpp_abi::is(cpp_abi::Kind::operator_delete, symbol);
  return (is_operator && !cpp_abi::is_placement(symbol)) || is_contained(heap_functions, symbol);
}

void describe_known_functions(Module& module, const ir::Module& builtins) {
  const TargetLibraryInfoImpl library(module.getTargetTriple());
  for (Function& function : module) {
    if (!function.isDeclaration()) continue;
    if (uses_heap(function.getName())) {
      inferNonMandatoryLibFuncAttrs(function, TargetLibraryInfo(library));
    }
    if (const ir::FunctionId builtin = builtins.find_function(function.getName())) {
      describe_builtin(function, builtins.functions[builtin]);
    } else if (is_intrinsic(function.getName(), builtins)) {
      describe_intrinsic(function);
    } else {
      continue;
    }
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setDoesNotFreeMemory();
  }
}

Value* call_builtin(IRBuilder<>& build, const std::string& name, Type* result,
                    ArrayRef<Value*> arguments) {
  const SmallVector<Type*> parameters(map_range(arguments, std::mem_fn(&Value::getType)));
  return build.CreateCall(build.GetInsertBlock()->getModule()->getOrInsertFunction(
                              name, FunctionType::get(result, parameters, false)),
                          arguments);
}

}  // namespace kiln::frontend
