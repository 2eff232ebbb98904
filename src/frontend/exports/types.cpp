#include "frontend/exports/types.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

#include <utility>

#include "frontend/common/diagnostics.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

namespace dwarf = llvm::dwarf;
using description::Type;
using Kind = Type::Kind;
using llvm::DICompositeType;
using llvm::DIDerivedType;
using llvm::DIType;

std::uint32_t size_of(const DIType& type) {
  return static_cast<std::uint32_t>(type.getSizeInBits() / 8);
}

Type number(const std::string& name, std::uint32_t size) { return {Kind::number, size, name}; }

Type array_of(Type element, std::uint32_t count) {
  const std::uint32_t size = element.size * count;
  return {Kind::array, size, "", {{"", 0, std::move(element)}}, count};
}

Type describe_number(const llvm::DIBasicType& type) {
  const std::uint32_t size = size_of(type);
  const auto of_kind = [](char letter, std::uint32_t bytes) -> Type {
    if (bytes > 8) return {Kind::bytes, bytes};
    return number(format("{}{}", letter, bytes * 8), bytes);
  };
  switch (type.getEncoding()) {
    case dwarf::DW_ATE_boolean: return number("bool", size);
    case dwarf::DW_ATE_float:
      return type.getName() == "__bf16" ? number("bf16", size) : of_kind('f', size);
    case dwarf::DW_ATE_complex_float: return array_of(of_kind('f', size / 2), 2);
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return of_kind('i', size);
    default: return of_kind('u', size);
  }
}

/// With its namespaces, and without template arguments.
std::string qualified_name(const llvm::DIScope& scope) {
  const std::string own = scope.getName().split('<').first.str();
  const llvm::DIScope* outer = scope.getScope();
  return outer == nullptr || outer->getName().empty() ? own : qualified_name(*outer) + "::" + own;
}

/// The same for every unit, unless the class belongs to one.
std::string key_of(const DICompositeType& type) {
  return type.getIdentifier().empty() ? format("{}", static_cast<const void*>(&type))
                                      : type.getIdentifier().str();
}

bool is_const(const DIType* type) {
  const auto* derived = llvm::dyn_cast_or_null<DIDerivedType>(type);
  if (derived == nullptr || derived->getTag() == dwarf::DW_TAG_pointer_type) return false;
  return derived->getTag() == dwarf::DW_TAG_const_type || is_const(derived->getBaseType());
}

bool is_public(const DIDerivedType& member, const DICompositeType& owner) {
  const bool by_default = owner.getTag() != dwarf::DW_TAG_class_type;
  const bool is_reserved =
      member.getName().starts_with("_M_") || member.getName().starts_with("__");
  return !is_reserved && !member.isPrivate() && !member.isProtected() &&
         (member.isPublic() || by_default);
}

/// "vec<3, float, (glm::qualifier)0>" gives "vec_3_float_0".
std::string identifier_for(llvm::StringRef spelling) {
  std::vector<llvm::StringRef> words;
  const auto is_letter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  while (!(spelling = spelling.drop_until(is_letter)).empty()) {
    llvm::StringRef word = spelling.take_while(is_letter);
    spelling = spelling.drop_front(word.size());
    if (llvm::isDigit(word.front())) word = word.take_while(llvm::isDigit);
    if (!spelling.starts_with("::") && !spelling.starts_with(")")) words.push_back(word);
  }
  return words.empty() ? "Unnamed" : llvm::join(words, "_");
}

std::string spelling_of(const Type& type) {
  if (type.kind == Kind::bytes) return format("bytes {}", type.size);
  if (type.kind != Kind::array) return type.name;
  return format("array {} {}", spelling_of(type.parts.front().type), type.count);
}

}  // namespace

const DIType* bare(const DIType* type) {
  const auto* derived = llvm::dyn_cast_or_null<DIDerivedType>(type);
  if (derived == nullptr || derived->getTag() == dwarf::DW_TAG_pointer_type ||
      derived->getTag() == dwarf::DW_TAG_ptr_to_member_type) {
    return type;
  }
  return bare(derived->getBaseType());
}

const DIType* template_argument(llvm::DINodeArray parameters, unsigned position) {
  return llvm::cast<llvm::DITemplateParameter>(parameters[position])->getType();
}

TypeDescriber::TypeDescriber(description::Module& module) : module_(module) {
  for (const description::Kernel& kernel : module.kernels) names_.insert(kernel.name);
}

Type TypeDescriber::describe(const DIType* type) {
  type = bare(type);
  if (type == nullptr) return number("u8", 1);  // What a void* points to.
  if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type)) return describe_number(*basic);
  const auto* composite = llvm::dyn_cast<DICompositeType>(type);
  if (composite == nullptr) return {Kind::bytes, size_of(*type)};
  if (composite->getTag() == dwarf::DW_TAG_array_type) return describe_array(*composite);
  if (composite->getTag() != dwarf::DW_TAG_enumeration_type) return describe_class(*composite);
  note_enumeration(*composite);
  return describe(composite->getBaseType());
}

Type TypeDescriber::describe_array(const DICompositeType& array) {
  Type type = describe(array.getBaseType());
  for (unsigned axis = array.getElements().size(); axis-- > 0;) {
    const auto bound = llvm::cast<llvm::DISubrange>(array.getElements()[axis])->getCount();
    const auto* count = llvm::dyn_cast_if_present<llvm::ConstantInt*>(bound);
    type = array_of(std::move(type),
                    count != nullptr ? std::max<std::int64_t>(count->getSExtValue(), 0) : 0);
  }
  type.size = size_of(array);  // A vector of three has room for four.
  return type;
}

Type TypeDescriber::describe_class(const DICompositeType& type) {
  const std::string name = qualified_name(type);
  if (name == "kiln::View") return describe_view(type, Kind::view, 1);
  if (name == "kiln::View2D") return describe_view(type, Kind::view, 2);
  if (name == "kiln::View3D") return describe_view(type, Kind::view, 3);
  if (name == "kiln::StridedView") return describe_view(type, Kind::strided_view, 1);
  if (name == "kiln::detail::PointerArgument") return describe_view(type, Kind::pointer, 1);
  if (name == "kiln::Specialized") return describe(template_argument(type.getTemplateParams(), 0));
  if (name == "kiln::Index2D") return array_of(number("i32", 4), 2);
  if (name == "kiln::Index3D") return array_of(number("i32", 4), 3);
  if (name == "kiln::detail::float16::Float16") {
    return number(type.getName().ends_with("<8>") ? "bf16" : "f16", 2);
  }
  if (name == "kiln::MirrorView") {
    throw RuleError({"takes an object that only a Mirror could give it, and so cannot be exported",
                     "take views, numbers and plain structs, by value or by const reference"});
  }
  const std::string key = key_of(type);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  Type contents = contents_of(type, /*is_hidden=*/false);
  if (contents.kind == Kind::number || contents.has_elements()) return contents;
  // A struct from C has only a typedef's name, which its linkage name ends in.
  const llvm::StringRef last_word =
      type.getIdentifier().drop_until(llvm::isDigit).drop_while(llvm::isDigit);
  return named(key, (type.getName().empty() ? last_word : type.getName()).str(),
               std::move(contents));
}

Type TypeDescriber::describe_view(const DICompositeType& view, Kind kind, std::uint32_t rank) {
  const DIType* given = template_argument(view.getTemplateParams(), 0);
  Type element = describe(given);
  // A buffer of them is made by name.
  if (element.kind != Kind::number && element.kind != Kind::named) {
    const std::string spelling = spelling_of(element);
    element = named(spelling, spelling, std::move(element));
  }
  return {kind, size_of(view), "", {{"", 0, std::move(element)}}, rank, is_const(given)};
}

/// A class that only wraps one hidden member is that member, as std::array is.
Type TypeDescriber::contents_of(const DICompositeType& type, bool is_hidden) {
  Type record{Kind::record, size_of(type)};
  bool has_public_field = false;
  const bool is_union = type.getTag() == dwarf::DW_TAG_union_type;
  if (type.isForwardDecl() || is_union ||
      !add_fields(type, 0, is_hidden, record, has_public_field)) {
    return {Kind::bytes, record.size};
  }
  const bool wraps = record.parts.size() == 1 && record.parts.front().type.size == record.size;
  return wraps && !has_public_field ? record.parts.front().type : record;
}

/// A base's fields count as its own, and so do those of a member with no name. Of a union with no
/// name, such as GLM's of `x` and `r`, only the first does. False if it has bit-fields.
bool TypeDescriber::add_fields(const DICompositeType& type, std::uint32_t start, bool is_hidden,
                               Type& record, bool& has_public_field) {
  for (const llvm::DINode* node : type.getElements()) {
    const auto* member = llvm::dyn_cast<DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember()) continue;
    const bool is_base = member->getTag() == dwarf::DW_TAG_inheritance;
    if (!is_base && member->getTag() != dwarf::DW_TAG_member) continue;
    if (member->isBitField() || member->isArtificial()) return false;

    const auto offset = static_cast<std::uint32_t>(start + member->getOffsetInBits() / 8);
    const auto* inner = llvm::dyn_cast<DICompositeType>(bare(member->getBaseType()));
    const bool hides = is_hidden || !is_public(*member, type);
    if (is_base || member->getName().empty()) {
      if (!add_fields(*inner, offset, hides, record, has_public_field)) return false;
    } else {
      const bool looks_inside = hides && inner != nullptr &&
                                type.getSizeInBits() == inner->getSizeInBits() &&
                                (inner->getTag() == dwarf::DW_TAG_class_type ||
                                 inner->getTag() == dwarf::DW_TAG_structure_type) &&
                                !qualified_name(*inner).starts_with("kiln::");
      record.parts.push_back(
          {member->getName().str(), offset,
           looks_inside ? contents_of(*inner, true) : describe(member->getBaseType())});
      has_public_field |= !hides;
    }
    if (type.getTag() == dwarf::DW_TAG_union_type)
      return member->getSizeInBits() == type.getSizeInBits();
  }
  return true;
}

void TypeDescriber::note_enumeration(const DICompositeType& type) {
  if (type.getName().empty() || type.getName() == "byte") return;
  if (!known_.emplace(key_of(type), Type{Kind::number}).second) return;
  description::Enumeration& added =
      module_.enumerations.emplace_back(new_name(type.getName().str()));
  for (const llvm::DINode* node : type.getElements()) {
    const auto& item = *llvm::cast<llvm::DIEnumerator>(node);
    const llvm::APInt& value = item.getValue();
    added.values.emplace_back(item.getName(),
                              item.isUnsigned() ? value.getZExtValue() : value.getSExtValue());
  }
}

Type TypeDescriber::named(const std::string& key, const std::string& spelling, Type definition) {
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  const Type reference{Kind::named, definition.size, new_name(spelling)};
  module_.types.push_back({reference.name, 0, std::move(definition)});
  return known_[key] = reference;
}

std::string TypeDescriber::new_name(const std::string& spelling) {
  const std::string wanted = identifier_for(spelling);
  std::string name = wanted;
  for (int count = 2; !names_.insert(name).second; ++count) name = format("{}_{}", wanted, count);
  return name;
}

}  // namespace kiln::frontend
