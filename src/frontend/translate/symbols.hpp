#pragma once

#include <llvm/IR/Module.h>

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "ir/module.hpp"

namespace kiln::frontend {

/// Adds to a module the functions, variables and sites that stand for LLVM's, on first use.
class Symbols {
 public:
  explicit Symbols(ir::Module& module) : module_(module) {}

  ir::Module& module() const { return module_; }

  /// Has its signature. One with a body in LLVM joins `untranslated`.
  ir::FunctionId function(llvm::Function& function);

  /// For an alloca or a global. A function, or a global that only has its address taken, gets one
  /// byte.
  ir::VariableId variable(const llvm::Value& object);
  static constexpr const char* placeholder_name = "(symbol)";

  ir::SiteId site(const llvm::Instruction& where, std::string message);

  /// What each instruction of `function` that has none yet was made for.
  void note_origin(ir::FunctionId function, const llvm::Instruction& origin);
  const llvm::Instruction& origin(ir::FunctionId function, ir::InstructionId instruction) const {
    return *origins_.at(function).at(instruction.index);
  }

  std::deque<llvm::Function*> untranslated;

 private:
  void write_constant(ir::VariableId id, std::uint64_t offset, const llvm::Constant& value,
                      const llvm::DataLayout& data);

  ir::Module& module_;
  llvm::DenseMap<const llvm::Function*, ir::FunctionId> functions_;
  llvm::DenseMap<const llvm::Value*, ir::VariableId> variables_;
  std::map<std::tuple<std::uint32_t, std::string, std::string>, ir::SiteId> sites_;
  std::map<ir::FunctionId, std::vector<const llvm::Instruction*>> origins_;
};

}  // namespace kiln::frontend
