#include "frontend/extract/copy_body.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include "frontend/common/diagnostics.hpp"
#include "frontend/extract/labels.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

/// As the compiler would print it: relative only if that is to the compiler's own directory.
std::string path_of(const DISubprogram& function) {
  const StringRef file = function.getFilename();
  SmallString<128> path;
  if (!sys::path::is_absolute(file) && function.getUnit() &&
      function.getDirectory() != function.getUnit()->getDirectory()) {
    path = function.getDirectory();
  }
  sys::path::append(path, file);
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

/// A loop's unrolling pragmas, without the locations and promises that come with them.
MDNode* unrolling_hints(const Instruction& instruction) {
  const MDNode* loop = instruction.getMetadata(LLVMContext::MD_loop);
  if (!loop) return nullptr;
  SmallVector<Metadata*> hints{nullptr};
  for (const MDOperand& operand : drop_begin(loop->operands())) {
    const auto* hint = dyn_cast<MDTuple>(operand.get());
    const auto* name = hint ? dyn_cast<MDString>(hint->getOperand(0)) : nullptr;
    if (name && name->getString().starts_with("llvm.loop.unroll.")) hints.push_back(operand.get());
  }
  if (hints.size() == 1) return nullptr;
  MDNode* result = MDNode::getDistinct(instruction.getContext(), hints);
  result->replaceOperandWith(0, result);
  return result;
}

Instruction* copy_instruction(const Instruction& original, DISubprogram* scope) {
  Instruction* copy = original.clone();
  // Type-based aliasing goes too: only -O1 and up state it, and views may be cast.
  copy->dropUnknownNonDebugMetadata();
  copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  copy->setMetadata(LLVMContext::MD_loop, unrolling_hints(original));
  const DILocation* location = original.getDebugLoc().get();
  while (location && location->getInlinedAt()) location = location->getInlinedAt();
  copy->setDebugLoc(
      DILocation::get(scope->getContext(), location ? location->getLine() : 0, 0, scope));
  if (auto* call = dyn_cast<CallBase>(copy)) {
    const bool may_be_elided = call->getAttributes().hasFnAttr(Attribute::Builtin);
    call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
    if (may_be_elided) call->addFnAttr(Attribute::Builtin);
    call->setCallingConv(CallingConv::C);
  }
  return copy;
}

}  // namespace

BodyCopier::BodyCopier(Module& module) : debug_(module) {
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  debug_.createCompileUnit(dwarf::DW_LANG_C_plus_plus, debug_.createFile("kernel", ""), "kilnc",
                           /*isOptimized=*/true, "", 0, "", DICompileUnit::NoDebug);
}

DISubprogram* BodyCopier::describe(const Function& original) {
  const DISubprogram* source = original.getSubprogram();
  DIFile* file = debug_.createFile(source ? path_of(*source) : "", "");
  const unsigned line = source ? source->getLine() : 0;
  return debug_.createFunction(file, readable_name(original.getName()), "", file, line,
                               debug_.createSubroutineType({}), line, DINode::FlagZero,
                               DISubprogram::SPFlagDefinition);
}

void BodyCopier::copy(const Function& original, Function& copy, ArrayRef<const BasicBlock*> only) {
  LLVMContext& context = copy.getContext();
  DISubprogram* scope = describe(original);
  copy.setSubprogram(scope);

  DenseMap<const Value*, Value*> copies;
  for (const auto& [from, to] : zip(original.args(), copy.args())) copies[&from] = &to;
  const auto copy_to = [&](BasicBlock* block, const Instruction& instruction) {
    Instruction* added = copy_instruction(instruction, scope);
    added->insertInto(block, block->end());
    copies[&instruction] = added;
  };
  const auto copy_block = [&](const BasicBlock& block) {
    BasicBlock* added = BasicBlock::Create(context, "", &copy);
    copies[&block] = added;
    for (const Instruction& instruction : block) copy_to(added, instruction);
  };

  if (only.empty()) {
    for (const BasicBlock& block : original) copy_block(block);
  } else {
    BasicBlock* entry = BasicBlock::Create(context, "", &copy);
    BasicBlock* end = BasicBlock::Create(context, "", &copy);
    ReturnInst::Create(context, end);
    for (const BasicBlock& block : original) copies[&block] = end;
    for (const Instruction& instruction : original.getEntryBlock()) {
      if (isa<AllocaInst>(instruction)) copy_to(entry, instruction);
    }
    for (const BasicBlock* block : only) copy_block(*block);
    BranchInst::Create(cast<BasicBlock>(copies[only.front()]), entry);
  }

  for (BasicBlock& block : copy) {
    for (Instruction& instruction : block) {
      for (Use& operand : instruction.operands()) {
        if (Value* replacement = copies.lookup(operand)) operand = replacement;
      }
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        for (unsigned index = 0; index < phi->getNumIncomingValues(); ++index) {
          phi->setIncomingBlock(index, cast<BasicBlock>(copies[phi->getIncomingBlock(index)]));
        }
      }
    }
  }
  for (const BasicBlock& block : original) {
    const auto* jump = dyn_cast<IndirectBrInst>(block.getTerminator());
    if (jump && copies.contains(jump))
      switch_over_labels(*jump, *cast<IndirectBrInst>(copies[jump]));
  }
}

}  // namespace kiln::frontend
