#include "frontend/translate/symbols.hpp"

#include <llvm/IR/Constants.h>

#include <cstring>

#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/translate/layout.hpp"
#include "support/bits.hpp"

namespace kiln::frontend {
namespace {

/// An atomic operation on a byte works on the word around it, which must be the variable's own.
ir::Variable in_whole_words(const char* name, ir::Space space, std::uint64_t size,
                            llvm::Align alignment) {
  return {name, space, round_up<std::uint64_t>(size, 4),
          std::max<std::uint32_t>(alignment.value(), 4)};
}

}  // namespace

ir::FunctionId Symbols::function(llvm::Function& function) {
  ir::FunctionId& id = functions_[&function];
  if (id) return id;
  ir::Function added;
  added.name = function.hasLocalLinkage()
                   ? function.getFnAttribute(name_attribute).getValueAsString()
                   : function.getName();
  added.noinline = function.hasFnAttribute(llvm::Attribute::NoInline);
  added.result_types = part_types(function.getReturnType());
  for (const llvm::Argument& parameter : function.args()) {
    for (const ir::Type type : part_types(parameter.getType())) added.add_parameter(type);
  }
  if (!function.isDeclaration()) untranslated.push_back(&function);
  return id = module_.functions.add(std::move(added));
}

ir::VariableId Symbols::variable(const llvm::Value& object) {
  if (const ir::VariableId known = variables_.lookup(&object)) return known;
  const ir::VariableId id = variables_[&object] = module_.variables.add({});
  ir::Variable& variable = module_.variables[id];

  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    const auto size = local->getAllocationSize(local->getDataLayout());
    variable = in_whole_words("local", ir::Space::local, std::max<std::uint64_t>(*size, 1),
                              local->getAlign());
    return id;
  }
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (global && global->hasAttribute(shared_attribute)) {
    variable = in_whole_words("shared", ir::Space::shared, member_count(global->getValueType()),
                              global->getAlign().valueOrOne());
    return id;
  }
  if (llvm::cast<llvm::GlobalValue>(object).hasExternalWeakLinkage()) {
    const std::string name = global ? global->getAttribute(name_attribute).getValueAsString().str()
                                    : readable_name(object.getName());
    throw RuleError({"takes the address of the weak symbol '" + name +
                         "', which may be missing when the program runs",
                     "test for it on the host, and pass the answer"});
  }
  if (!global || !global->hasInitializer()) {
    const bool is_symbol = global && symbol_number(*global);  // A pointer may be into its middle.
    const std::uint64_t size =
        is_symbol ? global->getDataLayout().getTypeAllocSize(global->getValueType()) : 1;
    variable = {placeholder_name, ir::Space::constant, size, is_symbol ? 2U : 1U,
                std::string(size, '\0')};
    return id;
  }
  const llvm::DataLayout& data = global->getDataLayout();
  variable.name = global->hasAttribute(name_attribute)
                      ? global->getAttribute(name_attribute).getValueAsString()
                      : "constant";
  variable.size = std::max<std::uint64_t>(data.getTypeAllocSize(global->getValueType()), 1);
  variable.alignment = data.getPreferredAlign(global).value();
  // Only an initialiser that is being evaluated has a global that it may write.
  variable.space = global->isConstant() ? ir::Space::constant : ir::Space::local;
  if (global->isConstant()) {
    variable.bytes.resize(variable.size);
    write_constant(id, 0, *global->getInitializer(), data);
  }
  return id;
}

void Symbols::write_constant(ir::VariableId id, std::uint64_t offset, const llvm::Constant& value,
                             const llvm::DataLayout& data) {
  ir::Variable& variable = module_.variables[id];
  const auto write = [&](const llvm::APInt& bits) {
    std::memcpy(&variable.bytes[offset], bits.getRawData(), data.getTypeStoreSize(value.getType()));
  };
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  if (const auto* sequence = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    llvm::copy(sequence->getRawDataValues(), &variable.bytes[offset]);
  } else if (const unsigned members = member_count(value.getType())) {
    for (unsigned index = 0; index < members; ++index) {
      write_constant(id, offset + member_offset(data, value.getType(), index),
                     *value.getAggregateElement(index), data);
    }
  } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
    write(integer->getValue());
  } else if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
    write(number->getValue().bitcastToAPInt());
  } else if (llvm::isa<llvm::ConstantExpr>(value) &&
             llvm::cast<llvm::ConstantExpr>(value).isCast()) {
    write_constant(id, offset, *llvm::cast<llvm::Constant>(value.getOperand(0)), data);
  } else {
    llvm::APInt addend(data.getPointerSizeInBits(), 0);
    const llvm::Value* base = value.getType()->isPointerTy()
                                  ? value.stripAndAccumulateConstantOffsets(data, addend, true)
                                  : nullptr;
    if (!llvm::isa_and_nonnull<llvm::GlobalValue>(base) || offset % data.getPointerSize() != 0) {
      throw RuleError({"uses the constant '" + variable.name +
                           "', which holds a misaligned pointer or a number made from pointers",
                       "store an index instead"});
    }
    write(addend);
    const ir::VariableId target = this->variable(*base);
    variable.relocations.push_back({offset, target});
  }
}

void Symbols::note_origin(ir::FunctionId function, const llvm::Instruction& origin) {
  origins_[function].resize(module_.functions[function].instructions.size(), &origin);
}

ir::SiteId Symbols::site(const llvm::Instruction& where, std::string message) {
  const Frame frame = user_frame(call_chain(where));
  ir::SiteId& id = sites_[{frame.line, frame.file, message}];
  if (!id) id = module_.sites.add({std::move(message), frame.file, frame.line});
  return id;
}

}  // namespace kiln::frontend
