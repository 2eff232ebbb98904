#include "kilnc/module/typescript.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

#include "kilnc/module/javascript.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using description::Field;
using description::Type;

/// A longer array's length is checked only at run time.
constexpr std::uint32_t longest_tuple = 16;

/// Those that C++ does not reserve too cannot name a parameter.
bool is_reserved(llvm::StringRef name) {
  return llvm::is_contained<llvm::StringRef>(
      {"arguments",  "await",  "debugger", "eval",       "extends",   "finally", "function",
       "implements", "import", "in",       "instanceof", "interface", "let",     "null",
       "package",    "super",  "typeof",   "var",        "with",      "yield"},
      name);
}

std::string spell_number(const std::string& name, bool is_argument) {
  if (name == "bool") return "boolean";
  if (name != "i64" && name != "u64") return "number";
  return is_argument ? "number | bigint" : "bigint";
}

std::string spell_view(const Type& view) {
  const Type& element = view.parts.front().type;
  return format(
      "kiln.{}View<{}, {}>", view.is_const ? "Readonly" : "",
      element.kind == Type::Kind::number ? format("'{}'", element.name) : "typeof $" + element.name,
      view.count);
}

/// An argument may be of more types than a download gives.
std::string spell(const Type& type, bool is_argument = false) {
  using enum Type::Kind;
  switch (type.kind) {
    case number: return spell_number(type.name, is_argument);
    case named: return "$" + type.name;
    case bytes: return "Uint8Array";
    case record:
      return format("{{ {}}}", join(type.parts, "", [](const Field& field) {
                      return format("{}: {}; ", field.name, spell(field.type));
                    }));
    case array: {
      const std::string element = spell(type.parts.front().type, is_argument);
      if (type.count > longest_tuple) return format("ArrayLike<{}>", element);
      return format("readonly [{}]", join(std::vector(type.count, element), ", "));
    }
    default: return spell_view(type);
  }
}

std::string spell_parameters(const description::Kernel& kernel) {
  std::string text =
      kernel.rank == 0 ? "groups: kiln.Groups" : format("extent: kiln.Extent<{}>", kernel.rank);
  for (const Field& parameter : kernel.parameters) {
    text += format(", {}{}: {}", parameter.name, is_reserved(parameter.name) ? "_" : "",
                   spell(parameter.type, /*is_argument=*/true));
  }
  return text;
}

}  // namespace

std::string typescript_for(const description::Module& module) {
  std::string text =
      "// kilnc generated this file from C++. Edits to it will be lost.\n"
      "import type * as kiln from 'kiln';\n\n";
  for (const Field& type : module.types) {
    text += format("type ${0} = {1};\ndeclare const ${0}: kiln.NamedType<'{0}', ${0}>;\n",
                   type.name, spell(type.type));
  }
  for (const auto& [name, values] : module.enumerations) {
    text += format("declare const ${}: {{ {}}};\n", name, join(values, "", [](const auto& item) {
                     return format("readonly {}: {}; ", item.first, item.second);
                   }));
  }
  for (const description::Kernel& kernel : module.kernels) {
    text +=
        format("declare const ${}: kiln.Kernel<[{}]>;\n", kernel.name, spell_parameters(kernel));
  }
  return text + format("\nexport {{ {} }};\n", export_list(module));
}

}  // namespace kiln::kilnc
