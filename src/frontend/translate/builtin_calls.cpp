#include "frontend/translate/builtin_calls.hpp"

#include <climits>

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// The scalars that the translator makes of a value.
void add_parts(Type* type, ir::Types& parts) {
  if (type->isStructTy()) {
    for (Type* member : type->subtypes()) add_parts(member, parts);
  } else if (type->isArrayTy() || type->isVectorTy()) {
    const std::uint64_t count = type->isArrayTy() ? type->getArrayNumElements()
                                                  : cast<FixedVectorType>(type)->getNumElements();
    for (std::uint64_t part = 0; part < count; ++part) add_parts(type->getContainedType(0), parts);
  } else if (type->isPointerTy()) {
    parts.push_back(ir::Type::ptr);
  } else if (type->isFloatTy() || type->isDoubleTy()) {
    parts.push_back(type->isFloatTy() ? ir::Type::f32 : ir::Type::f64);
  } else if (!type->isVoidTy()) {
    const unsigned bits = type->getScalarSizeInBits();
    parts.resize(parts.size() + (bits + 63) / 64, bits == 1    ? ir::Type::boolean
                                                  : bits <= 32 ? ir::Type::i32
                                                               : ir::Type::i64);
  }
}

bool suits(const FunctionType& type, const ir::Function& builtin) {
  ir::Types parameters;
  ir::Types results;
  for (Type* parameter : type.params()) add_parts(parameter, parameters);
  add_parts(type.getReturnType(), results);
  return parameters == builtin.types(builtin.parameters) && results == builtin.result_types;
}

class CallAdapter {
 public:
  CallAdapter(CallInst& call, const ir::Function& builtin)
      : call_(call), builtin_(builtin), build_(&call) {}

  void run() {
    const bool returns_in_memory = call_.getType()->isVoidTy() && !builtin_.result_types.empty();
    for (Value* argument : drop_begin(call_.args(), returns_in_memory ? 1 : 0)) pass(argument);
    if (arguments_.size() != builtin_.parameters.size()) refuse();

    const SmallVector<Type*> types(
        map_range(builtin_.result_types, [&](ir::Type type) { return llvm_type(type); }));
    Type* type = types.empty() ? build_.getVoidTy() : types[0];
    if (types.size() > 1) type = StructType::get(call_.getContext(), types);
    Value* result = call_builtin(build_, builtin_.name, type, arguments_);
    if (returns_in_memory) {
      build_.CreateAlignedStore(result, call_.getArgOperand(0),
                                call_.getParamAlign(0).value_or(Align(4)));
    } else if (type->isIntegerTy(64) && call_.getType()->isIntegerTy(32)) {
      result = build_.CreateTrunc(result, call_.getType());
    } else if (types.size() == 2 && type != call_.getType()) {
      result = as_pair(build_.CreateExtractValue(result, 0), build_.CreateExtractValue(result, 1));
    } else if (type != call_.getType() && !call_.use_empty()) {
      refuse();
    }
    replace(call_, result);
  }

 private:
  Type* llvm_type(ir::Type type) {
    if (type == ir::Type::ptr) return build_.getPtrTy();
    if (is_float(type)) return type == ir::Type::f32 ? build_.getFloatTy() : build_.getDoubleTy();
    return build_.getIntNTy(bit_width(type));
  }

  Value* as_pair(Value* first, Value* second) {
    Type* type = call_.getType();
    if (type->isVectorTy()) {
      return build_.CreateInsertElement(build_.CreateInsertElement(type, first, std::uint64_t{0}),
                                        second, 1);
    }
    if (!type->isIntegerTy(64) || !first->getType()->isFloatTy()) refuse();
    const auto bits = [&](Value* part) {
      return build_.CreateZExt(build_.CreateBitCast(part, build_.getInt32Ty()), type);
    };
    return build_.CreateOr(bits(first), build_.CreateShl(bits(second), 32));
  }

  void pass(Value* argument) {
    if (arguments_.size() >= builtin_.parameters.size()) refuse();
    Type* wanted = llvm_type(builtin_.type(builtin_.parameters[arguments_.size()]));
    if (argument->getType() == wanted) {
      arguments_.push_back(argument);
    } else if (argument->getType()->isPointerTy() && wanted->isFloatingPointTy()) {
      for (const unsigned part : {0, 1}) {
        arguments_.push_back(
            build_.CreateLoad(wanted, build_.CreateConstGEP1_32(wanted, argument, part)));
      }
    } else if (argument->getType()->isIntegerTy(64) && wanted->isFloatTy()) {
      for (Value* bits : {argument, build_.CreateLShr(argument, 32)}) {
        arguments_.push_back(
            build_.CreateBitCast(build_.CreateTrunc(bits, build_.getInt32Ty()), wanted));
      }
    } else if (argument->getType()->isIntegerTy(16) && wanted->isIntegerTy(32)) {
      arguments_.push_back(build_.CreateZExt(argument, wanted));  // A wchar_t.
    } else if (argument->getType()->isIntegerTy(32) && wanted->isIntegerTy(64)) {
      const bool is_long = builtin_.name.starts_with("scalbln");  // All the others are sizes.
      arguments_.push_back(build_.CreateIntCast(argument, wanted, is_long));
    } else {
      refuse();
    }
  }

  [[noreturn]] void refuse() const {
    throw RuleError({format("calls '{}' with other types than the C library's", builtin_.name),
                     "include the standard header that declares it", call_chain(call_)});
  }

  CallInst& call_;
  const ir::Function& builtin_;
  IRBuilder<> build_;
  SmallVector<Value*> arguments_;
};

/// The builtin that does a function's work, where long or wchar_t may be narrow.
std::string builtin_name(const Function& function) {
  const StringRef name = function.getName();
  if (function.getParent()->getTargetTriple().isOSWindows() &&
      is_contained({"wcslen", "wmemchr", "wmemcmp"}, name))
    return "windows_" + name.str();
  const bool is_narrow = (name == "labs" || name == "ldiv") && !function.arg_empty() &&
                         (function.arg_end() - 1)->getType()->isIntegerTy(32);
  return name.drop_front(is_narrow ? 1 : 0).str();
}

/// The builtin gives INT_MIN for 0 and for NaN, as x86's glibc and Emscripten do. Others give
/// INT_MAX for NaN, and Arm's glibc gives -INT_MAX for 0.
void follow_platform_in_ilogb(Function& ilogb) {
  const Triple& platform = ilogb.getParent()->getTargetTriple();
  if (!platform.isAArch64() && !platform.isOSWindows()) return;
  for (User* user : make_early_inc_range(ilogb.users())) {
    auto* call = dyn_cast<CallInst>(user);
    if (call == nullptr || call->arg_size() != 1 || !call->getType()->isIntegerTy(32)) continue;
    IRBuilder<> build(call);
    Value* x = call->getArgOperand(0);
    Value* exponent = build.Insert(call->clone());
    if (platform.isAArch64())
      exponent = build.CreateBinaryIntrinsic(Intrinsic::smax, exponent, build.getInt32(-INT_MAX));
    replace(*call,
            build.CreateSelect(build.CreateFCmpUNO(x, x), build.getInt32(INT_MAX), exponent));
  }
}

}  // namespace

void adapt_builtin_calls(Module& module, const ir::Module& builtins) {
  for (const char* name : {"ilogb", "ilogbf"})
    if (Function* ilogb = module.getFunction(name)) follow_platform_in_ilogb(*ilogb);

  std::vector<std::pair<CallInst*, ir::FunctionId>> calls;
  for (Function& function : module) {
    if (!function.isDeclaration()) continue;
    const std::string name = builtin_name(function);
    const ir::FunctionId builtin = builtins.find_function(name);
    // While the library itself is compiled, only its names are known.
    if (!builtin || builtins.functions[builtin].is_declaration()) continue;
    if (name == function.getName() &&
        suits(*function.getFunctionType(), builtins.functions[builtin]))
      continue;
    for (User* user : function.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call && call->getCalledOperand() == &function) calls.emplace_back(call, builtin);
    }
    function.setName("");  // The name goes to a declaration with the library's types.
  }
  for (const auto& [call, builtin] : calls) CallAdapter(*call, builtins.functions[builtin]).run();
}

}  // namespace kiln::frontend
