#include "frontend/extract/program.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/MemoryBufferRef.h>

#include "frontend/common/cpp_abi.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

void require_success(llvm::Error error, std::string_view unit) {
  if (!error) return;
  throw MalformedInput(format("cannot read the bitcode in {}: {}. Compile that file again.", unit,
                              llvm::toString(std::move(error))));
}

/// Of a function whose version is chosen as the program loads. One with `target_clones` or `target`
/// has a resolver from Clang, which ends in the version for any processor.
llvm::Function& portable_version(llvm::GlobalIFunc& function) {
  llvm::Function& resolver = *function.getResolverFunction();
  Program::read(resolver);
  if (resolver.getName().ends_with(".resolver")) {
    const auto* last = llvm::dyn_cast<llvm::ReturnInst>(resolver.back().getTerminator());
    auto* version = last ? llvm::dyn_cast<llvm::Function>(last->getReturnValue()) : nullptr;
    if (version) return *version;
  }
  llvm::FunctionCallee unknown = function.getParent()->getOrInsertFunction(
      function.getName().str() + ".ifunc_target",
      llvm::cast<llvm::FunctionType>(function.getValueType()));
  return *llvm::cast<llvm::Function>(unknown.getCallee());
}

/// MinGW's headers define printf, and float maths by way of doubles. Kernels have their own.
void forget_inline_c_library(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl c_library(module.getTargetTriple());
  for (llvm::Function& function : module) {
    llvm::LibFunc known{};
    const bool is_printf = cpp_abi::is(cpp_abi::Kind::inline_printf, function.getName());
    const bool is_maths = function.hasLinkOnceODRLinkage() &&
                          function.getReturnType()->isFloatingPointTy() &&
                          c_library.getLibFunc(function.getName(), known);
    if (!is_printf && !is_maths) continue;
    function.deleteBody();
    function.setComdat(nullptr);
    if (is_printf) function.setName("printf");
  }
}

}  // namespace

Program::Program(const Sources& sources, bool reads_types)
    : sources_(sources), reads_types_(reads_types), modules_(sources.units.size() + 1) {
  context_.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
}

llvm::Module& Program::unit(std::size_t index) {
  std::unique_ptr<llvm::Module>& module = modules_[index];
  if (module) return *module;
  const Unit source = index < unit_count() ? sources_.units[index]
                                           : Unit{"kiln's library for kernels", sources_.library};
  auto loaded =
      llvm::getLazyBitcodeModule({source.bitcode, source.name}, context_,
                                 /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/!reads_types_);
  require_success(loaded.takeError(), source.name);
  module = std::move(*loaded);
  if (module->getTargetTriple().isOSWindows()) forget_inline_c_library(*module);
  for (llvm::StructType* type : module->getIdentifiedStructTypes()) {
    type_names_.emplace(type, type->getName().str());
    type->setName("");
  }
  return *module;
}

llvm::GlobalObject& Program::resolve(llvm::GlobalValue& reference) {
  llvm::GlobalValue* found = &reference;
  // Every copy of an inline function is as good as the one that the linker picks.
  if (reference.isDeclarationForLinker() || reference.isInterposable()) {
    const auto definition = sources_.definitions.find(reference.getName().str());
    if (definition != sources_.definitions.end()) {
      llvm::GlobalValue* other = unit(definition->second).getNamedValue(reference.getName());
      if (other && !other->isDeclaration()) found = other;
    }
  }
  if (found->isDeclaration() && !llvm::isa<llvm::GlobalVariable>(found) &&
      !found->getName().starts_with("llvm.")) {
    if (llvm::Function* own = from_library(found->getName())) found = own;
  }
  llvm::GlobalObject& object = *found->getAliaseeObject();
  if (auto* versions = llvm::dyn_cast<llvm::GlobalIFunc>(&object)) {
    llvm::Function& version = portable_version(*versions);
    read(version);
    return version;
  }
  read(object);
  return object;
}

llvm::Function* Program::from_library(llvm::StringRef symbol) {
  if (sources_.library.empty()) return nullptr;
  llvm::GlobalValue* found = unit(unit_count()).getNamedValue(symbol);
  if (!found || found->isDeclaration()) return nullptr;
  return llvm::dyn_cast<llvm::Function>(found->getAliaseeObject());
}

std::size_t Program::index_of(const llvm::Module& unit) const {
  return std::ranges::find(modules_, &unit, &std::unique_ptr<llvm::Module>::get) - modules_.begin();
}

void Program::read(llvm::GlobalValue& function) {
  require_success(function.materialize(), function.getParent()->getModuleIdentifier());
}

void Program::read_metadata(llvm::Module& unit) {
  require_success(unit.materializeMetadata(), unit.getModuleIdentifier());
}

void Program::read_all(llvm::Module& unit) {
  for (llvm::Function& function : unit) read(function);
}

std::string_view Program::name_of(const llvm::StructType& type) const {
  const auto found = type_names_.find(&type);
  return found == type_names_.end() ? std::string_view() : found->second;
}

}  // namespace kiln::frontend
