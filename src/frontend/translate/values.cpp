#include "frontend/translate/values.hpp"

#include <bit>

#include "frontend/translate/layout.hpp"
#include "support/bits.hpp"

namespace kiln::frontend {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

ir::Attributes moved_by(ir::Attributes attributes, std::uint64_t offset) {
  attributes.alignment = alignment_after(attributes.alignment, offset);
  return attributes;
}

}  // namespace

bool ValueBuilder::is_short_pointer(llvm::Type* type) const {
  return type->isPointerTy() && data_.getPointerSize() == 4;
}

bool ValueBuilder::is_bit_string(llvm::Type* type) const {
  return type->isIntegerTy() || type->isHalfTy() || is_short_pointer(type) ||
         (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0 &&
          !type->isPtrOrPtrVectorTy());
}

Integer ValueBuilder::to_bits(llvm::Type* type, const Values& parts) {
  const auto width = static_cast<unsigned>(data_.getTypeSizeInBits(type));
  if (type->isIntegerTy(1)) return {{build_.select(parts[0], build_.i32(1), build_.i32(0))}, 1};
  if (type->isIntegerTy() || type->isHalfTy()) return {parts, width};
  if (!type->isVectorTy()) {
    const Value whole = build_.convert(Op::bitcast, integer_like(build_.type(parts[0])), parts[0]);
    return is_short_pointer(type) ? integers_.resize({{whole}, 64}, width)
                                  : Integer{{whole}, width};
  }
  Integer bits = integers_.constant(llvm::APInt::getZero(width));
  const unsigned lanes = member_count(type);
  const auto size = std::ssize(parts) / lanes;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto first = parts.begin() + lane * size;
    bits = integers_.insert(bits, lane * (width / lanes),
                            to_bits(type->getScalarType(), {first, first + size}));
  }
  return bits;
}

Values ValueBuilder::from_bits(llvm::Type* type, const Integer& bits) {
  if (type->isIntegerTy(1)) return {build_.op(Op::ne, {bits.limbs[0], build_.i32(0)})};
  if (type->isIntegerTy() || type->isHalfTy()) return bits.limbs;
  if (!type->isVectorTy()) {
    const Integer whole = is_short_pointer(type) ? integers_.resize(bits, 64) : bits;
    return {build_.convert(Op::bitcast, part_types(type)[0], whole.limbs[0])};
  }
  Values parts;
  const unsigned width = bits.width / member_count(type);
  for (unsigned first = 0; first < bits.width; first += width) {
    llvm::append_range(parts,
                       from_bits(type->getScalarType(), integers_.extract(bits, first, width)));
  }
  return parts;
}

void ValueBuilder::for_each_piece(llvm::Type* type, ir::Attributes attributes, auto visit) const {
  const auto size = static_cast<unsigned>(data_.getTypeStoreSize(type));
  for (unsigned offset = 0, bytes = 0; offset < size; offset += bytes) {
    bytes = std::bit_floor(std::min(size - offset, 8U));
    attributes.width = bytes < 4 ? bytes : 0;
    visit(offset, bytes, moved_by(attributes, offset));
  }
}

Values ValueBuilder::load(llvm::Type* type, Value pointer, ir::Attributes attributes) {
  if (is_bit_string(type)) {
    Integer bits = integers_.constant(llvm::APInt::getZero(data_.getTypeStoreSizeInBits(type)));
    for_each_piece(type, attributes, [&](unsigned offset, unsigned bytes, ir::Attributes own) {
      const Integer piece{{build_.load(bytes == 8 ? ir::Type::i64 : ir::Type::i32,
                                       build_.offset(pointer, offset), own)},
                          8 * bytes};
      bits = piece.width == bits.width ? piece : integers_.insert(bits, 8 * offset, piece);
    });
    return from_bits(type, integers_.resize(bits, data_.getTypeSizeInBits(type)));
  }
  if (!type->isAggregateType() && !type->isVectorTy()) {
    return {build_.load(part_types(type)[0], pointer, attributes)};
  }
  Values parts;
  for (unsigned index = 0; index < member_count(type); ++index) {
    const auto offset = static_cast<std::int64_t>(member_offset(data_, type, index));
    llvm::append_range(parts, load(member_type(type, index), build_.offset(pointer, offset),
                                   moved_by(attributes, offset)));
  }
  return parts;
}

void ValueBuilder::store(llvm::Type* type, Value pointer, const Values& parts,
                         ir::Attributes attributes) {
  if (is_bit_string(type)) {
    const Integer bits = integers_.resize(to_bits(type, parts), data_.getTypeStoreSizeInBits(type));
    for_each_piece(type, attributes, [&](unsigned offset, unsigned bytes, ir::Attributes own) {
      build_.store(build_.offset(pointer, offset),
                   integers_.extract(bits, 8 * offset, 8 * bytes).limbs[0], own);
    });
    return;
  }
  if (!type->isAggregateType() && !type->isVectorTy()) {
    return build_.store(pointer, parts[0], attributes);
  }
  auto next = parts.begin();
  for (unsigned index = 0; index < member_count(type); ++index) {
    llvm::Type* member = member_type(type, index);
    const auto offset = static_cast<std::int64_t>(member_offset(data_, type, index));
    const auto first = std::exchange(next, next + std::ssize(part_types(member)));
    store(member, build_.offset(pointer, offset), {first, next}, moved_by(attributes, offset));
  }
}

}  // namespace kiln::frontend
