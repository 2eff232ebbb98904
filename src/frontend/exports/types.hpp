// Turns C++'s types, as debug information has them, into those of a module's description.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>
#include <set>
#include <string>

#include "image/description.hpp"

namespace kiln::frontend {

/// Without its typedefs, references and qualifiers.
const llvm::DIType* bare(const llvm::DIType* type);

/// The type that a template was given at that position.
const llvm::DIType* template_argument(llvm::DINodeArray parameters, unsigned position);

class TypeDescriber {
 public:
  /// It adds the types that it names to the module, whose kernels have their names already.
  explicit TypeDescriber(description::Module& module);

  /// Throws RuleError for one that only C++ could pass.
  description::Type describe(const llvm::DIType* type);

 private:
  description::Type describe_array(const llvm::DICompositeType& array);
  description::Type describe_class(const llvm::DICompositeType& type);
  description::Type describe_view(const llvm::DICompositeType& view, description::Type::Kind kind,
                                  std::uint32_t rank);
  description::Type contents_of(const llvm::DICompositeType& type, bool is_hidden);
  bool add_fields(const llvm::DICompositeType& type, std::uint32_t start, bool is_hidden,
                  description::Type& record, bool& has_public_field);
  void note_enumeration(const llvm::DICompositeType& type);
  /// A type with that definition, whose name is like the one in C++.
  description::Type named(const std::string& key, const std::string& spelling,
                          description::Type definition);
  std::string new_name(const std::string& spelling);

  description::Module& module_;
  std::set<std::string> names_;
  std::map<std::string, description::Type> known_;  ///< By a class's linkage name, or a spelling.
};

}  // namespace kiln::frontend
