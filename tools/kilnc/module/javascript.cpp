#include "kilnc/module/javascript.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Compression.h>

#include <vector>

#include "support/format.hpp"
#include "targets/common/order.hpp"

namespace kiln::kilnc {
namespace {

using description::Field;
using description::Type;

std::string spell(const std::vector<Field>& fields);

/// As src/javascript/description.d.ts has it.
std::string spell(const Type& type) {
  using enum Type::Kind;
  const auto part = [&] { return spell(type.parts.front().type); };
  const auto view_of = [&](const char* form) {
    return format("{{ {}: {}, rank: {}, isConst: {} }}", form, part(), type.count, type.is_const);
  };
  switch (type.kind) {
    case number: return format("'{}'", type.name);
    case named: return "$" + type.name;
    case record: return format("{{ size: {}, fields: {} }}", type.size, spell(type.parts));
    case array:
      return format("{{ size: {}, array: {}, count: {} }}", type.size, part(), type.count);
    case bytes: return format("{{ size: {} }}", type.size);
    case view: return view_of("view");
    case strided_view: return view_of("stridedView");
    case pointer: break;
  }
  return view_of("pointer");
}

std::string spell(const std::vector<Field>& fields) {
  return format("[{}]", join(fields, ", ", [](const Field& field) {
                  return format("['{}', {}, {}]", field.name, field.offset, spell(field.type));
                }));
}

/// As text, it needs no file of its own, which each bundler would have to be told of.
std::string packed(const std::string& bytes) {
  llvm::SmallVector<std::uint8_t> compressed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(bytes), compressed,
                                    llvm::compression::zlib::BestSizeCompression);
  return llvm::encodeBase64(compressed);
}

}  // namespace

std::string export_list(const description::Module& module) {
  std::vector<std::string> names;
  names.reserve(module.types.size() + module.enumerations.size() + module.kernels.size());
  for (const Field& type : module.types) names.push_back(type.name);
  for (const auto& enumeration : module.enumerations) names.push_back(enumeration.name);
  for (const auto& kernel : module.kernels) names.push_back(kernel.name);
  return join(names, ", ", [](const std::string& name) { return format("${0} as {0}", name); });
}

std::string javascript_for(const description::Module& module, const std::string& table) {
  std::string text = format(
      "// kilnc generated this file from C++. Edits to it will be lost.\n"
      "import {{ defineModule, defineType }} from 'kiln';\n\n"
      "const defineKernel = defineModule('{}', '{}');\n\n",
      targets::compiler_identity, packed(table));
  for (const Field& type : module.types) {
    text += format("const ${0} = defineType('{0}', {1});\n", type.name, spell(type.type));
  }
  for (const auto& [name, values] : module.enumerations) {
    text += format("const ${} = Object.freeze({{ {} }});\n", name,
                   join(values, ", ", [](const auto& item) {
                     return format("{}: {}", item.first, item.second);
                   }));
  }
  for (const description::Kernel& kernel : module.kernels) {
    text += format(
        "const ${0} = defineKernel({{ name: '{0}', rank: {1}, hasLongIndex: {2}, size: {3}, "
        "parameters: {4} }});\n",
        kernel.name, kernel.rank, kernel.has_long_index, kernel.argument_bytes,
        spell(kernel.parameters));
  }
  return text + format("\nexport {{ {} }};\n", export_list(module));
}

}  // namespace kiln::kilnc
