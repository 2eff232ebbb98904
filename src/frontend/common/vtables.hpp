// The tables of virtual functions, and the type information that they lead to, in the Itanium ABI.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace kiln::frontend {

/// A place in a table that an object may point to. Its functions start there, and before them are
/// its type and some offsets. A class with several bases has several such places.
struct AddressPoint {
  static constexpr int type_slot = -1;
  static constexpr int top_slot = -2;  ///< The distance from there to the whole object.

  std::uint64_t offset_of(std::int64_t slot) const;
  llvm::Constant* address() const;
  /// By what Clang notes in the program's own tables: at slot 0 each class that an object which
  /// points here is, and at any slot the types of the pointers to members that can lead there.
  bool may_have_type(std::int64_t slot, const llvm::Metadata* type) const;
  /// Null if the table has no such slot.
  llvm::Constant* entry(std::int64_t slot) const;
  /// Null unless the slot has a function of that type which can be called.
  llvm::Function* function(std::int64_t slot, const llvm::FunctionType* type) const;
  std::int64_t number(std::int64_t slot) const;
  std::int64_t function_count() const;

  llvm::GlobalVariable* table;
  unsigned part;   ///< The table is a struct of arrays.
  unsigned index;  ///< In that array.
};

/// Whether it is the definition of such a table, in one of the program's units or in a copy.
bool is_vtable(const llvm::GlobalVariable& global);

std::vector<AddressPoint> address_points(llvm::GlobalVariable& table);
std::vector<AddressPoint> address_points(llvm::Module& module);

/// What dynamic_cast does with an object that points there.
struct Cast {
  bool applies = false;                    ///< Whether the object is a `from` at all.
  std::optional<std::int64_t> distance{};  ///< To the result, unless that is null.
};
Cast cast_at(const AddressPoint& point, const llvm::Value* from, const llvm::Value* to);

}  // namespace kiln::frontend
