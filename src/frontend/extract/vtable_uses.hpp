// Clang does not say which loads read a table of virtual functions. But each kind has a shape of
// its own, for as long as nothing has been simplified.
#pragma once

#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <optional>

namespace kiln::frontend {

/// Marks the virtual calls of a fresh copy, and its other reads of such tables.
void mark_vtable_uses(llvm::Function& function);

/// Of a virtual call. The mark lasts through optimisation.
std::optional<std::int64_t> slot_called(const llvm::CallBase& call);

/// For a function that a fresh copy reads from a table: Clang's name for the class that it expects
/// there, or for the type of the pointer to a member. Null with -flto.
const llvm::Metadata* static_type(const llvm::Value& function);

/// Of a virtual call, its `this`.
llvm::Value* object_called(const llvm::CallBase& call);

/// The mark on a load, whose address is then an offset from an object's pointer to its table.
enum class VtableRead : std::uint8_t {
  none,
  offset,       ///< Of a virtual base, or of the whole object.
  type,         ///< For typeid.
  tested_type,  ///< For a typeid that is only compared with one known type.
  maybe_type,   ///< Or else it is just `pointers[-1]`.
  member,       ///< For a call through a pointer to a member function.
};
VtableRead vtable_read(const llvm::Instruction& instruction);
/// The type information that a `tested_type` is compared with. Null for any other read.
const llvm::Value* type_tested_for(const llvm::Instruction& read);

/// Of a read that is not of a `member`.
std::int64_t slot_read(const llvm::Instruction& load);

/// The type of the function that a read of a `member` is for.
llvm::FunctionType* member_type_read(const llvm::Instruction& load);

}  // namespace kiln::frontend
