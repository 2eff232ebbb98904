#include "frontend/extract/extractor.hpp"

#include <llvm/IR/InstIterator.h>

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/extract/host_code.hpp"
#include "frontend/extract/labels.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// Keeps what the attributes say of the parameters, and of inlining. The optimiser works out the
/// rest.
void copy_attributes(const Function& original, Function& copy) {
  copy.setAttributes(original.getAttributes().removeFnAttributes(copy.getContext()));
  copy.addFnAttr(name_attribute, readable_name(original.getName()));
  copy.setDoesNotThrow();
  copy.setConvergent();
  const auto has = [&](Attribute::AttrKind kind) { return original.hasFnAttribute(kind); };
  if (has(Attribute::AlwaysInline) || has(Attribute::NoReturn)) {
    copy.addFnAttr(Attribute::AlwaysInline);  // A trap should name its caller's line.
  } else if (has(Attribute::NoInline) && !has(Attribute::OptimizeNone)) {
    copy.addFnAttr(Attribute::NoInline);  // -O0 puts both on every function.
  }
}

}  // namespace

Extractor::Extractor(Program& program, const ir::Module& builtins, const Module& like,
                     ContentsOf contents_of)
    : program_(program),
      builtins_(builtins),
      contents_of_(std::move(contents_of)),
      module_(std::make_unique<Module>("kernel", program.context())),
      copier_(*module_) {
  module_->setTargetTriple(like.getTargetTriple());
  // The host's layout, but with 32 bits as the one native width.
  std::string layout = like.getDataLayoutStr();
  if (const std::size_t start = layout.find("-n"); start != std::string::npos) {
    layout.replace(start, layout.find('-', start + 1) - start, "-n32");
  }
  module_->setDataLayout(layout);
}

Function& Extractor::add_root(Function& function, const std::string& name) {
  auto& root = cast<Function>(import(function));
  root.setName(name);
  root.setLinkage(GlobalValue::ExternalLinkage);
  return root;
}

Function& Extractor::add_root(ArrayRef<const BasicBlock*> blocks, const std::string& name) {
  Function* root = Function::Create(FunctionType::get(Type::getVoidTy(program_.context()), false),
                                    GlobalValue::ExternalLinkage, name, *module_);
  copier_.copy(*blocks.front()->getParent(), *root, blocks);
  pending_.emplace_back([this, root] { adopt(*root); });
  return *root;
}

std::unique_ptr<Module> Extractor::finish() {
  for (; !pending_.empty(); pending_.pop_front()) pending_.front()();
  copier_.finish();
  mapped_.clear();
  return std::move(module_);
}

Value* Extractor::materialize(Value* value) {
  if (const auto* label = dyn_cast<BlockAddress>(value)) return number_label(*label);
  auto* global = dyn_cast<GlobalValue>(value);
  if (!global) return nullptr;
  return global->getParent() == module_.get() ? global : &import(*global);
}

GlobalValue& Extractor::import(GlobalValue& reference) {
  // A program may replace operator new, but that does not give kernels a heap.
  GlobalObject& original = uses_heap(reference.getName()) && isa<Function>(reference)
                               ? cast<GlobalObject>(reference)
                               : program_.resolve(reference);
  GlobalValue*& copy = original.hasLocalLinkage() ? imported_[&original]
                                                  : imported_by_symbol_[original.getName().str()];
  if (!copy) {
    auto* function = dyn_cast<Function>(&original);
    copy = function ? static_cast<GlobalValue*>(import_function(*function))
                    : import_variable(cast<GlobalVariable>(original));
    // Otherwise LLVM would assume that the symbol exists.
    if (original.hasExternalWeakLinkage()) copy->setLinkage(GlobalValue::ExternalWeakLinkage);
  }
  return *copy;
}

Function* Extractor::import_function(Function& original) {
  if (original.isDeclaration() || uses_heap(original.getName()) ||
      is_intrinsic(original.getName(), builtins_)) {
    const AttributeList attributes =
        original.isIntrinsic() ? original.getAttributes() : AttributeList();
    return cast<Function>(
        module_->getOrInsertFunction(original.getName(), original.getFunctionType(), attributes)
            .getCallee());
  }
  // It has no symbol, so it cannot be mistaken for a library function of the same name.
  Function* copy =
      Function::Create(original.getFunctionType(), GlobalValue::InternalLinkage, "", *module_);
  copy_attributes(original, *copy);
  pending_.emplace_back([this, &original, copy] {
    copier_.copy(original, *copy);
    adopt(*copy);
  });
  return copy;
}

GlobalVariable* Extractor::import_variable(GlobalVariable& original) {
  const GlobalContents contents = contents_of_(original);
  const bool constant = contents.value && !contents.writable;
  auto* copy = new GlobalVariable(
      *module_, contents.value ? contents.value->getType() : original.getValueType(), constant,
      constant ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage, nullptr, "", nullptr,
      GlobalValue::NotThreadLocal, original.getAddressSpace());
  copy->setAlignment(original.getAlign());
  copy->setUnnamedAddr(original.getUnnamedAddr());
  if (!original.hasPrivateLinkage()) {
    copy->addAttribute(name_attribute, readable_name(original.getName()));
  }
  if (contents.value) {
    pending_.emplace_back([this, copy, contents] { copy->setInitializer(map(contents.value)); });
  } else {
    copy->setName("global");
    copy->addAttribute(problem_attribute, contents.problem);
  }
  return copy;
}

void Extractor::adopt(Function& copy) {
  strip_host_code(copy);
  for (Instruction& instruction : instructions(copy)) {
    for (Use& operand : instruction.operands()) {
      if (auto* constant = dyn_cast<Constant>(operand)) operand = map(constant);
    }
  }
}

Constant* Extractor::map(Constant* constant) {
  if (isa<ConstantData>(constant)) return constant;
  return MapValue(constant, mapped_, RF_NoModuleLevelChanges, nullptr, this);
}

}  // namespace kiln::frontend
