#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "passes/analysis/pointer_roots.hpp"
#include "support/code_writer.hpp"

namespace kiln::cpu {

/// The metadata nodes of one LLVM module. Each query returns text to end an instruction with.
class Metadata {
 public:
  explicit Metadata(const ir::Module& module);

  /// Tells LLVM which buffers an access through the pointer cannot touch.
  std::string alias_scopes(ir::FunctionId function, ir::Value pointer);

  /// For the branches that repeat one loop.
  std::string keep_rolled();

  void print(CodeWriter& out) const;

 private:
  std::size_t add(std::string node);
  std::size_t add_scope(std::size_t domain, std::string_view name);

  passes::PointerRoots roots_;
  std::vector<std::string> nodes_;
  std::vector<std::size_t> scopes_;  ///< One for each buffer, and one for all else.
  Table<ir::Variable, std::size_t> scope_of_;
  std::map<passes::PointerRoots::Roots, std::string> attachments_;
};

}  // namespace kiln::cpu
