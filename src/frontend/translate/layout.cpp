#include "frontend/translate/layout.hpp"

#include "frontend/translate/integers.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {

ir::Types part_types(llvm::Type* type) {
  if (type->isIntegerTy(1)) return {ir::Type::boolean};
  if (type->isIntegerTy()) return IntegerBuilder::limb_types(type->getIntegerBitWidth());
  if (type->isHalfTy()) return {ir::Type::i32};
  if (type->isFloatTy()) return {ir::Type::f32};
  if (type->isDoubleTy()) return {ir::Type::f64};
  if (type->isPointerTy()) return {ir::Type::ptr};
  ensure(!type->isFloatingPointTy(), "the rules allow no other floating-point type");
  ir::Types types;
  for (unsigned index = 0; index < member_count(type); ++index) {
    llvm::append_range(types, part_types(member_type(type, index)));
  }
  return types;
}

unsigned member_count(llvm::Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 0;
}

llvm::Type* member_type(llvm::Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

std::uint64_t member_offset(const llvm::DataLayout& data, llvm::Type* type, unsigned index) {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    return data.getStructLayout(record)->getElementOffset(index);
  }
  return index * data.getTypeAllocSize(member_type(type, index));
}

std::size_t first_part(llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  std::size_t first = 0;
  for (const unsigned index : path) {
    for (unsigned before = 0; before < index; ++before) {
      first += part_types(member_type(type, before)).size();
    }
    type = member_type(type, index);
  }
  return first;
}

}  // namespace kiln::frontend
