#include "frontend/common/vtables.hpp"

#include <set>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

unsigned length_of(const Constant& array) { return array.getType()->getArrayNumElements(); }

/// An object of some class within a whole object.
struct Part {
  const Value* type;
  std::int64_t offset;
  bool is_public = true;  ///< As a base of the part that the search started at.
};

class Hierarchy {
 public:
  explicit Hierarchy(GlobalVariable& table) : points_(address_points(table)) {}

  /// The part itself, and its bases along every path.
  std::vector<Part> parts_of(const Part& whole) const {
    std::vector<Part> parts{whole};
    for (std::size_t next = 0; next < parts.size(); ++next) add_bases(Part(parts[next]), parts);
    return parts;
  }

 private:
  /// Type information is a pointer and a name, and then either one base, or two numbers and a base
  /// with its offset and flags for each.
  void add_bases(const Part& derived, std::vector<Part>& parts) const {
    const auto* type = dyn_cast<GlobalVariable>(derived.type);
    if (!type || !type->hasInitializer()) return;
    const Constant& fields = *type->getInitializer();
    if (fields.getNumOperands() == 3) {
      return parts.push_back({fields.getOperand(2), derived.offset, derived.is_public});
    }
    for (unsigned index = 4; index + 1 < fields.getNumOperands(); index += 2) {
      const std::int64_t word = cast<ConstantInt>(fields.getOperand(index + 1))->getSExtValue();
      const bool is_virtual = (word & 1) != 0;
      const bool is_public = (word & 2) != 0;
      const std::int64_t offset = is_virtual ? virtual_offset(derived, word >> 8) : word >> 8;
      parts.push_back(
          {fields.getOperand(index), derived.offset + offset, derived.is_public && is_public});
    }
  }

  std::int64_t virtual_offset(const Part& derived, std::int64_t position) const {
    const auto point = find_if(points_, [&](const AddressPoint& each) {
      return each.number(AddressPoint::top_slot) == -derived.offset;
    });
    if (point == points_.end()) return 0;
    return point->number(position / point->table->getDataLayout().getPointerSize());
  }

  std::vector<AddressPoint> points_;
};

}  // namespace

std::uint64_t AddressPoint::offset_of(std::int64_t slot) const {
  const DataLayout& data = table->getDataLayout();
  const std::uint64_t start =
      data.getStructLayout(cast<StructType>(table->getValueType()))->getElementOffset(part);
  return start + (index + slot) * data.getPointerSize();
}

Constant* AddressPoint::address() const {
  Type* index_type = table->getDataLayout().getIndexType(table->getType());
  return ConstantExpr::getInBoundsGetElementPtr(Type::getInt8Ty(table->getContext()), table,
                                                ConstantInt::get(index_type, offset_of(0)));
}

bool AddressPoint::may_have_type(std::int64_t slot, const Metadata* type) const {
  SmallVector<MDNode*> types;
  table->getMetadata(LLVMContext::MD_type, types);
  return !type || types.empty() || any_of(types, [&](const MDNode* each) {
    return each->getOperand(1) == type &&
           mdconst::extract<ConstantInt>(each->getOperand(0))->getZExtValue() == offset_of(slot);
  });
}

Constant* AddressPoint::entry(std::int64_t slot) const {
  if (index + slot < 0 || slot >= function_count()) return nullptr;
  return table->getInitializer()->getAggregateElement(part)->getAggregateElement(index + slot);
}

Function* AddressPoint::function(std::int64_t slot, const FunctionType* type) const {
  auto* global = dyn_cast_or_null<GlobalValue>(entry(slot));
  auto* found = global ? dyn_cast<Function>(global->getAliaseeObject()) : nullptr;
  const bool is_real = found && !cpp_abi::is(cpp_abi::Kind::run_time_function, found->getName());
  return is_real && found->getFunctionType() == type ? found : nullptr;
}

std::int64_t AddressPoint::number(std::int64_t slot) const {
  const auto* conversion = dyn_cast_or_null<ConstantExpr>(entry(slot));
  return conversion ? cast<ConstantInt>(conversion->getOperand(0))->getSExtValue() : 0;
}

std::int64_t AddressPoint::function_count() const {
  return length_of(*table->getInitializer()->getAggregateElement(part)) - index;
}

bool is_vtable(const GlobalVariable& global) {
  return global.hasInitializer() && global.getValueType()->isStructTy() &&
         (global.hasAttribute(vtable_attribute) ||
          cpp_abi::is(cpp_abi::Kind::vtable, global.getName()) ||
          cpp_abi::is(cpp_abi::Kind::construction_vtable, global.getName()));
}

std::vector<AddressPoint> address_points(GlobalVariable& table) {
  std::vector<AddressPoint> points;
  for (unsigned part = 0; part < table.getValueType()->getStructNumElements(); ++part) {
    const Constant& entries = *table.getInitializer()->getAggregateElement(part);
    // Only numbers come before the type, which is null with -fno-rtti.
    unsigned index = 0;
    while (index < length_of(entries) && !isa<GlobalValue>(entries.getAggregateElement(index))) {
      ++index;
    }
    if (isa_and_nonnull<GlobalVariable>(entries.getAggregateElement(index))) ++index;
    points.push_back({&table, part, index});
  }
  return points;
}

std::vector<AddressPoint> address_points(Module& module) {
  std::vector<AddressPoint> points;
  for (GlobalVariable& global : module.globals()) {
    if (is_vtable(global)) append_range(points, address_points(global));
  }
  return points;
}

Cast cast_at(const AddressPoint& point, const Value* from, const Value* to) {
  const Hierarchy hierarchy(*point.table);
  const std::int64_t start = -point.number(AddressPoint::top_slot);
  const auto is_source = [&](const Part& part) {
    return part.type == from && part.offset == start;
  };
  const auto has_public_source = [&](const Part& whole) {
    return any_of(hierarchy.parts_of({whole.type, whole.offset}),
                  [&](const Part& part) { return is_source(part) && part.is_public; });
  };
  const std::vector<Part> parts = hierarchy.parts_of({point.entry(AddressPoint::type_slot), 0});
  if (none_of(parts, is_source)) return {};

  std::set<std::int64_t> all;
  std::set<std::int64_t> derived;
  bool any_is_public = false;
  for (const Part& part : parts) {
    if (part.type != to) continue;
    all.insert(part.offset);
    any_is_public |= part.is_public;
    if (has_public_source(part)) derived.insert(part.offset);
  }
  if (derived.size() == 1) return {true, *derived.begin() - start};
  const bool crosses = all.size() == 1 && any_is_public && has_public_source(parts.front());
  return crosses ? Cast{true, *all.begin() - start} : Cast{true};
}

}  // namespace kiln::frontend
