#include "frontend/exports/exports.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/exports/types.hpp"
#include "frontend/extract/kernel_records.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

struct Exported {
  std::string name;
  FoundKernel found;
  const KernelImage* image;
};

/// The characters of the `ExportedNames` that a record points to.
std::string names_in(const llvm::Constant& record) {
  const llvm::Value* start = record.getAggregateElement(0U)->stripInBoundsConstantOffsets();
  const llvm::Constant* text = llvm::cast<llvm::GlobalVariable>(start)->getInitializer();
  while (!llvm::isa<llvm::ConstantDataArray>(text)) text = text->getAggregateElement(0U);
  return llvm::cast<llvm::ConstantDataArray>(text)->getAsString().rtrim('\0').str();
}

/// Without its namespaces.
std::string name_from(llvm::StringRef spelling) {
  const llvm::StringRef name = spelling.substr(spelling.rfind(':') + 1).trim();
  const auto is_letter = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  if (!name.empty() && llvm::all_of(name, is_letter)) return name.str();
  throw std::runtime_error(format(
      "KILN_EXPORT takes names, and '{}' is none. For an instance of a template or a lambda, "
      "first write, say, `constexpr auto scale_floats = scale<float>;`",
      spelling.trim().str()));
}

/// The first of its forms that has been compiled.
Exported read_kernel(Program& program, std::string name, const llvm::Constant& forms,
                     const std::vector<KernelImage>& compiled) {
  for (unsigned form = 0;; ++form) {
    auto* record = llvm::dyn_cast<llvm::GlobalVariable>(forms.getAggregateElement(form));
    if (record == nullptr) continue;
    FoundKernel found = read_record(program, *record);
    for (const KernelImage& image : compiled) {
      if (image.type_name == found.image.type_name && image.unit == found.image.unit) {
        return {std::move(name), std::move(found), &image};
      }
    }
  }
}

void read_exports(Program& program, const llvm::Constant& record,
                  const std::vector<KernelImage>& compiled, std::vector<Exported>& all) {
  const std::string names = names_in(record);
  unsigned index = 0;
  for (const llvm::StringRef spelling : llvm::split(names, ',')) {
    std::string name = name_from(spelling);
    const llvm::Constant& forms = *record.getAggregateElement(1)->getAggregateElement(index++);
    Exported kernel = read_kernel(program, std::move(name), forms, compiled);
    const auto namesake = std::ranges::find(all, kernel.name, &Exported::name);
    if (namesake == all.end()) {
      all.push_back(std::move(kernel));
    } else if (namesake->image != kernel.image) {
      throw std::runtime_error(
          format("two kernels are exported as '{0}'. Give one another name, as in `constexpr auto "
                 "other_{0} = {1};`",
                 kernel.name, spelling.trim().str()));
    }
  }
}

/// In order, with the index's and without `this`.
std::vector<std::string> parameter_names(Program& program, llvm::Function& declared) {
  auto& kernel = llvm::cast<llvm::Function>(program.resolve(declared));
  std::map<unsigned, std::string> by_position;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    for (const llvm::DbgVariableRecord& note :
         llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      const llvm::DILocalVariable& variable = *note.getVariable();
      if (variable.isParameter() && !variable.isObjectPointer())
        by_position[variable.getArg()] = variable.getName();
    }
  }
  const auto names = llvm::make_second_range(by_position);
  return {names.begin(), names.end()};
}

void describe_index(const llvm::DIType& index, description::Kernel& kernel) {
  const llvm::StringRef name = index.getName();
  kernel.rank = name == "NoIndex" ? 0 : name == "Index3D" ? 3 : name == "Index2D" ? 2 : 1;
  kernel.has_long_index = kernel.rank == 1 && index.getSizeInBits() == 64;
}

void describe(Program& program, const Exported& exported, TypeDescriber& types,
              description::Kernel& kernel) {
  const llvm::DISubprogram* probe = exported.found.layout_probe->getSubprogram();
  const llvm::DISubprogram* entry = exported.found.entry->getSubprogram();
  if (probe == nullptr || probe->getTemplateParams().empty()) {
    throw RuleError({"was compiled without the debug information that describes it",
                     "give kilnc --module where it compiles, too"});
  }
  const auto& entry_class = *llvm::cast<llvm::DICompositeType>(entry->getScope());
  describe_index(*bare(template_argument(entry_class.getTemplateParams(), 0)), kernel);
  kernel.argument_bytes = exported.image->layout.given_size;

  const std::vector<std::string> names = parameter_names(program, *exported.found.users_function);
  const auto& slots =
      *llvm::cast<llvm::DICompositeType>(bare(template_argument(probe->getTemplateParams(), 0)));
  for (const llvm::DINode* node : slots.getElements()) {
    const auto* slot = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (slot == nullptr || slot->getTag() != llvm::dwarf::DW_TAG_inheritance) continue;
    const auto& holder = *llvm::cast<llvm::DICompositeType>(bare(slot->getBaseType()));
    const std::size_t position = kernel.parameters.size() + (kernel.rank == 0 ? 0 : 1);
    const bool is_named = position < names.size() && !names[position].empty();
    kernel.parameters.push_back(
        {is_named ? names[position] : format("parameter{}", kernel.parameters.size() + 1),
         static_cast<std::uint32_t>(slot->getOffsetInBits() / 8),
         types.describe(template_argument(holder.getTemplateParams(), 1))});
  }
  if (exported.image->layout.has_host_addresses()) {
    throw RuleError({"calls through pointers that it is given, which only C++ could have made",
                     "pass a number that tells it what to call"});
  }
}

}  // namespace

Exports find_exports(const Sources& sources, const std::vector<std::size_t>& launchers,
                     const std::vector<KernelImage>& compiled) {
  Program program(sources, /*reads_types=*/true);
  std::vector<Exported> all;
  for (const std::size_t unit : launchers) {
    for (const llvm::GlobalVariable& global : program.unit(unit).globals()) {
      if (!cpp_abi::is(cpp_abi::Kind::export_record, global.getName()) || !global.hasInitializer())
        continue;
      read_exports(program, *global.getInitializer(), compiled, all);
    }
  }

  Exports exports;
  for (const Exported& kernel : all) {
    exports.description.kernels.push_back({kernel.name});
    KernelImage& image = exports.kernels.emplace_back(*kernel.image);
    image.type_name = image.name = kernel.name;
    image.unit = "";
  }
  TypeDescriber types(exports.description);
  for (std::size_t index = 0; index < all.size(); ++index) {
    try {
      describe(program, all[index], types, exports.description.kernels[index]);
    } catch (const RuleError& error) {
      throw RuleError(all[index].name, error.violations);
    }
  }
  return exports;
}

}  // namespace kiln::frontend
