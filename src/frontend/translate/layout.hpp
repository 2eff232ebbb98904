// How a value of an LLVM type is split into kiln IR's scalars, its parts.
#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

#include "ir/instruction.hpp"

namespace kiln::frontend {

/// i1 is a bool and other integers are limbs. Structs, arrays and vectors are their members' parts.
ir::Types part_types(llvm::Type* type);

/// The members of a struct, array or vector. Other types have none.
unsigned member_count(llvm::Type* type);
llvm::Type* member_type(llvm::Type* type, unsigned index);
std::uint64_t member_offset(const llvm::DataLayout& data, llvm::Type* type, unsigned index);

/// Where among a value's parts those of a nested member start.
std::size_t first_part(llvm::Type* type, llvm::ArrayRef<unsigned> path);

}  // namespace kiln::frontend
