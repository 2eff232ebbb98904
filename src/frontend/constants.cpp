#include "frontend/constants.hpp"

#include <dlfcn.h>
#include <llvm/IR/Constants.h>

#include <cmath>
#include <cstring>

#include "builtins/link.hpp"
#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/extract/global_uses.hpp"
#include "frontend/lower/language.hpp"
#include "frontend/pipeline.hpp"
#include "frontend/prepare/checks.hpp"
#include "frontend/prepare/prepare.hpp"
#include "ir/interpret.hpp"
#include "passes/optimize/specialize.hpp"

namespace kiln::frontend {
namespace {

constexpr thread_memory::Sizes memory_for_initialisers{.stack = 1 << 20, .heap = 16 << 20};

using Numbers = ir::Interpreter::Constants;

template <class Float>
Numbers call_natively(void* function, const Numbers& arguments) {
  const auto at = [&](std::size_t index) {
    return static_cast<Float>(arguments[index].as_double());
  };
  const Float result = arguments.size() == 1
                           ? reinterpret_cast<Float (*)(Float)>(function)(at(0))
                           : reinterpret_cast<Float (*)(Float, Float)>(function)(at(0), at(1));
  return {ir::Constant::of_float(arguments[0].type, result)};
}

/// Maths comes from the C library, so that a constant has the same bits in a kernel as on the host.
std::optional<Numbers> call_c_library(const ir::Function& function, const Numbers& arguments) {
  if (arguments.empty() || arguments.size() > 2 || !is_float(arguments[0].type) ||
      arguments.back().type != arguments[0].type ||
      function.result_types != ir::Types{arguments[0].type}) {
    return std::nullopt;
  }
  void* native = dlsym(RTLD_DEFAULT, function.name.c_str());
  if (!native) return std::nullopt;
  return arguments[0].type == ir::Type::f32 ? call_natively<float>(native, arguments)
                                            : call_natively<double>(native, arguments);
}

/// A page's C library is musl. Its results are mostly the same as kilnc's own library gives, but it
/// works out these functions of floats in doubles, and rounds once.
std::optional<Numbers> call_like_musl(const ir::Function& function, const Numbers& arguments) {
  using Function = double (*)(double);
  static const std::map<std::string, Function> in_doubles{
      {"sinf", std::sin}, {"cosf", std::cos}, {"tanf", std::tan}, {"cbrtf", std::cbrt}};
  const auto found = in_doubles.find(function.name);
  if (found == in_doubles.end()) return call_c_library(function, arguments);
  return Numbers{ir::Constant::of_float(ir::Type::f32, found->second(arguments[0].as_double()))};
}

/// It decides the order of a hash table's elements. kilnc has the library that the program will
/// have, whose list may be of narrower numbers, and then ends sooner.
llvm::Constant* prime_list(const llvm::GlobalVariable& declared) {
  const auto* first =
      static_cast<const std::uint64_t*>(dlsym(RTLD_DEFAULT, cpp_abi::prime_list.str().c_str()));
  auto* type = llvm::cast<llvm::ArrayType>(declared.getValueType());
  std::vector<llvm::Constant*> primes;
  for (const std::uint64_t prime : llvm::ArrayRef(first, type->getNumElements())) {
    primes.push_back(llvm::ConstantInt::get(type->getElementType(), prime, /*IsSigned=*/false,
                                            /*ImplicitTrunc=*/true));
  }
  return llvm::ConstantArray::get(type, primes);
}

/// The last block of a heap is followed by its size, and then by zeros alone.
std::uint64_t bytes_in_use(const ir::Variable& heap) {
  return std::min<std::uint64_t>(heap.bytes.find_last_not_of('\0') + 1 + sizeof(std::uint64_t),
                                 heap.size);
}

/// Turns what an interpreter holds back into constants of a unit.
class Snapshot {
 public:
  Snapshot(const ir::Interpreter& interpreter, const ir::Interpreter* twin, ir::VariableId root,
           llvm::GlobalVariable& global, std::map<ir::VariableId, llvm::Constant*> symbols)
      : interpreter_(interpreter),
        twin_(twin),
        unit_(*global.getParent()),
        addresses_(std::move(symbols)) {
    addresses_[root] = &global;
  }

  llvm::Constant* contents(ir::VariableId id) {
    ir::Variable variable = interpreter_.snapshot(id, twin_);
    if (variable.name == thread_memory::heap.name) variable.size = bytes_in_use(variable);
    llvm::LLVMContext& context = unit_.getContext();
    const unsigned pointer_bytes = unit_.getDataLayout().getPointerSize();
    std::vector<llvm::Constant*> pieces;
    std::uint64_t done = 0;
    const auto add_bytes_up_to = [&](std::uint64_t end) {
      pieces.push_back(llvm::ConstantDataArray::getString(
          context, llvm::StringRef(variable.bytes).slice(done, end), /*AddNull=*/false));
    };
    for (const auto& [position, target] : variable.relocations) {
      add_bytes_up_to(position);
      std::uint64_t offset = 0;
      std::memcpy(&offset, &variable.bytes[position], pointer_bytes);
      pieces.push_back(llvm::ConstantExpr::getGetElementPtr(
          llvm::Type::getInt8Ty(context), address(target),
          llvm::ConstantInt::get(llvm::Type::getIntNTy(context, 8 * pointer_bytes), offset)));
      done = position + pointer_bytes;
    }
    add_bytes_up_to(variable.size);
    return llvm::ConstantStruct::getAnon(context, pieces, /*Packed=*/true);
  }

 private:
  llvm::Constant* address(ir::VariableId id) {
    if (addresses_.contains(id)) return addresses_[id];
    const ir::Variable variable = interpreter_.snapshot(id);
    if (variable.name == Symbols::placeholder_name) {
      throw ir::InterpreterStopped("it holds the address of a mutable global");
    }
    auto* global = new llvm::GlobalVariable(unit_, llvm::Type::getInt8Ty(unit_.getContext()), true,
                                            llvm::GlobalValue::PrivateLinkage, nullptr);
    global->setAlignment(llvm::Align(variable.alignment));
    addresses_[id] = global;
    global->replaceInitializer(contents(id));
    return global;
  }

  const ir::Interpreter& interpreter_;
  const ir::Interpreter* twin_;
  llvm::Module& unit_;
  std::map<ir::VariableId, llvm::Constant*> addresses_;
};

}  // namespace

GlobalContents Constants::operator()(llvm::GlobalVariable& global) {
  if (known_.try_emplace(&global, nullptr, "depends on its own value").second) {
    known_[&global] = decide(global);
  }
  return known_[&global];
}

GlobalContents Constants::decide(llvm::GlobalVariable& global) {
  if (global.getName() == cpp_abi::prime_list) return {prime_list(global)};
  if (!global.hasInitializer()) return {.problem = "is defined in a file that kilnc has not seen"};
  if (global.isConstant()) return {global.getInitializer()};
  const GlobalUses uses = analyse_uses(program_, global);
  if (global.isThreadLocal() && (!uses.is_fixed || !uses.initialiser.empty())) {
    return {.value = global.getInitializer(), .writable = true, .is_for_thread = true};
  }
  if (!uses.is_fixed) return {.problem = "is not const, so the program may change it"};
  if (uses.initialiser.empty()) return {global.getInitializer()};

  const std::string problem = "has an initialiser that cannot be evaluated for a kernel: ";
  if (uses.initialiser_needs_locals) return {.problem = problem + "it depends on a local variable"};
  try {
    return {evaluate(global, uses.initialiser)};
  } catch (const RuleError& error) {
    return {.problem = problem + "it " + error.violations.front().cause};
  } catch (const ir::InterpreterStopped& error) {
    return {.problem = problem + error.what()};
  }
}

llvm::Constant* Constants::evaluate(llvm::GlobalVariable& global,
                                    llvm::ArrayRef<const llvm::BasicBlock*> initialiser) {
  Extractor extractor(program_, builtins_, *global.getParent(), [&](llvm::GlobalVariable& other) {
    return &other == &global ? GlobalContents{.value = global.getInitializer(), .writable = true}
                             : (*this)(other);
  });
  llvm::GlobalValue& subject = extractor.import(global);
  subject.setName("subject");
  llvm::Function& root = extractor.add_root(initialiser, "initialiser");
  const std::unique_ptr<llvm::Module> extracted = extractor.finish();
  inline_intrinsics(*extracted);
  keep_checks(*extracted, {});
  optimize(*extracted, builtins_);
  make_calls_direct(root, {});
  check_and_settle(root, {}, builtins_);
  lower_language(root, {}, /*keeps_symbols=*/true);

  ir::Module module;
  Symbols symbols(module);
  translate(*extracted, symbols, builtins_);
  const ir::VariableId variable = symbols.variable(subject);
  std::map<ir::VariableId, llvm::Constant*> originals;
  for (const llvm::GlobalVariable& copy : extracted->globals()) {
    if (const auto number = symbol_number(copy))
      originals[symbols.variable(copy)] = extractor.symbols()[*number];
  }
  passes::size_thread_memory(module, memory_for_initialisers);
  builtins::link_from(module, builtins_, {});

  const bool is_for_page = module.pointer_bytes == 4;
  const auto call_library = is_for_page ? call_like_musl : call_c_library;
  const auto interpret = [&](std::uint32_t placement) {
    auto interpreter = std::make_unique<ir::Interpreter>(module, placement);
    interpreter->intercept = [&](const ir::Function& function, const Numbers& arguments) {
      const llvm::Function* declared = extracted->getFunction(function.name);
      return declared && declared->isDeclaration() ? call_library(function, arguments)
                                                   : std::nullopt;
    };
    interpreter->call(symbols.function(root), {});
    return interpreter;
  };
  const auto interpreter = interpret(0);
  const auto twin = is_for_page ? interpret(1) : nullptr;
  llvm::Constant* value =
      Snapshot(*interpreter, twin.get(), variable, global, std::move(originals)).contents(variable);
  // The optimiser destroys a constant along with its last user, so the unit must be one.
  return (new llvm::GlobalVariable(*global.getParent(), value->getType(), /*isConstant=*/true,
                                   llvm::GlobalValue::PrivateLinkage, value))
      ->getInitializer();
}

}  // namespace kiln::frontend
