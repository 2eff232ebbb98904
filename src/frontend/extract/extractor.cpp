#include "frontend/extract/extractor.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/common/vtables.hpp"
#include "frontend/extract/host_code.hpp"
#include "frontend/extract/labels.hpp"
#include "frontend/extract/vtable_uses.hpp"
#include "image/thread_memory.hpp"
#include "support/internal_error.hpp"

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

/// Defines one of the constants that the standard library keeps to itself, if it is one.
GlobalVariable* add_library_constant(Module& module, StringRef symbol) {
  const auto add = [&](Constant* value) {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::InternalLinkage, value);
  };
  auto* pointer = PointerType::getUnqual(module.getContext());
  // Kernels only point to these. The second is the table of type information's own functions.
  if (cpp_abi::is(cpp_abi::Kind::nothrow, symbol) ||
      cpp_abi::is(cpp_abi::Kind::type_info_vtable, symbol)) {
    return add(Constant::getNullValue(ArrayType::get(pointer, 3)));
  }
  if (!cpp_abi::is(cpp_abi::Kind::type_info, symbol)) return nullptr;
  Constant* name =
      add(ConstantDataArray::getString(module.getContext(), cpp_abi::type_name(symbol)));
  return add(ConstantStruct::getAnon({Constant::getNullValue(pointer), name}));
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

void Extractor::work_off() {
  for (; !pending_.empty(); pending_.pop_front()) pending_.front()();
}

void Extractor::keep(StringRef name, ArrayRef<Constant*> symbols) {
  auto* type = ArrayType::get(PointerType::getUnqual(program_.context()), symbols.size());
  module_->insertGlobalVariable(new GlobalVariable(type, /*isConstant=*/true,
                                                   GlobalValue::ExternalLinkage,
                                                   ConstantArray::get(type, symbols), name));
}

void Extractor::keep_allocator() {
  if (none_of(*module_, [](const Function& each) { return uses_heap(each.getName()); })) return;
  std::vector<Constant*> functions;
  for (const StringRef name : heap_functions) {
    Function* original = program_.from_library((heap_prefix + name).str());
    ensure(original != nullptr, "the library for kernels has an allocator");
    functions.push_back(&import(*original));
  }
  work_off();
  keep(allocator_name, functions);
}

/// A copy with only those functions that the kernel has.
GlobalVariable* Extractor::outline_of(GlobalVariable& vtable) {
  std::vector<Constant*> parts;
  for (const Use& part : vtable.getInitializer()->operands()) {
    auto* type = cast<ArrayType>(part->getType());
    std::vector<Constant*> entries;
    for (unsigned index = 0; index < type->getNumElements(); ++index) {
      Constant* entry = cast<Constant>(part)->getAggregateElement(index);
      if (isa<Function, GlobalAlias>(entry) && !copy_of(original_of(*cast<GlobalValue>(entry)))) {
        entry = cast<Constant>(module_
                                   ->getOrInsertFunction(cpp_abi::pure_virtual_function,
                                                         Type::getVoidTy(program_.context()))
                                   .getCallee());
      }
      entries.push_back(map(entry));
    }
    parts.push_back(ConstantArray::get(type, entries));
  }
  Constant* contents = ConstantStruct::getAnon(parts);
  auto* copy = new GlobalVariable(*module_, contents->getType(), /*isConstant=*/true,
                                  GlobalValue::InternalLinkage, contents);
  copy->addAttribute(vtable_attribute);
  originals_[copy] = &vtable;
  return copy;
}

void Extractor::keep_host_targets() {
  SetVector<Constant*> targets;
  for (Function* pointee : host_targets_->pointees()) targets.insert(&import(*pointee));
  for (GlobalVariable* vtable : host_targets_->vtables()) {
    GlobalValue* whole = copy_of(*vtable);
    targets.insert(whole ? whole : outline_of(*vtable));
  }
  work_off();
  keep(host_targets_name, targets.getArrayRef());
}

void Extractor::number_symbols() {
  const auto number = [&](const GlobalValue& copy) {
    symbols_.push_back(originals_.at(&copy));
    return utostr(symbols_.size() - 1);
  };
  for (GlobalVariable& global : module_->globals()) {
    if (is_vtable(global)) global.addAttribute(symbol_attribute, number(global));
  }
  // A call through a pointer to a virtual member gives any function of a table a plain pointer.
  const bool has_members = any_of(*module_, [](const Function& function) {
    return any_of(instructions(function),
                  [](const Instruction& each) { return vtable_read(each) == VtableRead::member; });
  });
  for (Function& function : *module_) {
    if (!originals_.contains(&function) || function.hasExternalWeakLinkage() ||
        originals_[&function]->getName().starts_with(heap_prefix))
      continue;
    if (has_members ? function.hasAddressTaken() : is_pointed_to(function)) {
      function.addFnAttr(symbol_attribute, number(function));
    }
  }
}

std::unique_ptr<Module> Extractor::finish() {
  work_off();
  if (host_targets_) keep_host_targets();
  keep_allocator();
  number_symbols();
  copier_.finish();
  mapped_.clear();
  return std::move(module_);
}

Value* Extractor::materialize(Value* value) {
  if (const auto* label = dyn_cast<BlockAddress>(value)) return number_label(*label);
  auto* global = dyn_cast<GlobalValue>(value);
  if (!global) return nullptr;
  // A thread_local of another file has a function of this name only if it needs to be initialised.
  if (cpp_abi::is(cpp_abi::Kind::thread_local_initialiser, global->getName()) &&
      original_of(*global).isDeclaration()) {
    return Constant::getNullValue(global->getType());
  }
  return global->getParent() == module_.get() ? global : &import(*global);
}

GlobalObject& Extractor::original_of(GlobalValue& reference) {
  auto* function = dyn_cast<Function>(&reference);
  // A program may replace operator new, but kernels have a heap of their own.
  if (function && uses_heap(function->getName())) return *function;
  const std::string replacement = function ? replacement_for(function->getName()) : "";
  Function* own = replacement.empty() ? nullptr : program_.from_library(replacement);
  return program_.resolve(own ? *own : reference);
}

GlobalValue*& Extractor::copy_of(const GlobalObject& original) {
  return original.hasLocalLinkage() ? imported_[&original]
                                    : imported_by_symbol_[original.getName().str()];
}

GlobalValue& Extractor::import(GlobalValue& reference) {
  GlobalObject& original = original_of(reference);
  GlobalValue*& copy = copy_of(original);
  if (!copy) {
    auto* function = dyn_cast<Function>(&original);
    copy = function ? static_cast<GlobalValue*>(import_function(*function))
                    : import_variable(cast<GlobalVariable>(original));
    // Otherwise LLVM would assume that the symbol exists.
    if (original.hasExternalWeakLinkage()) copy->setLinkage(GlobalValue::ExternalWeakLinkage);
    originals_[copy] = &original;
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
  if (original.getName() == thread_memory::heap.symbol) {
    return module_->getOrInsertGlobal(original.getName(), original.getValueType());
  }
  if (original.isDeclaration()) {
    if (GlobalVariable* own = add_library_constant(*module_, original.getName())) return own;
  }
  const GlobalContents contents = contents_of_(original);
  const bool constant = contents.value && !contents.writable;
  auto* copy = new GlobalVariable(
      *module_, contents.value ? contents.value->getType() : original.getValueType(), constant,
      constant || contents.is_for_thread ? GlobalValue::InternalLinkage
                                         : GlobalValue::ExternalLinkage,
      nullptr, "", nullptr, GlobalValue::NotThreadLocal, original.getAddressSpace());
  copy->setAlignment(original.getAlign());
  is_vtable(original) ? copy->addAttribute(vtable_attribute)
                      : copy->setUnnamedAddr(original.getUnnamedAddr());
  if (contents.is_for_thread) copy->addAttribute(thread_attribute);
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
  if (host_targets_) {
    for (Function* target : host_targets_->add_needs_of(copy)) import(*target);
  }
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
