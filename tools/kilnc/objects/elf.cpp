#include <llvm/BinaryFormat/ELF.h>

#include "kilnc/objects/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

void add(objcopy::NameMatcher& names, StringRef name) {
  cantFail(names.addMatcher(objcopy::NameOrPattern::create(name, objcopy::MatchStyle::Literal,
                                                           [](Error error) { return error; })));
}

std::string hide(MemoryBufferRef object) {
  objcopy::ConfigManager changes;
  changes.Common.SectionsToRename[clangs_section] = {
      clangs_section, kilns_section,
      objcopy::SectionFlag::SecExclude | objcopy::SectionFlag::SecReadonly};
  add(changes.Common.ToRemove, clangs_command_section);
  return copy_object(object, changes);
}

std::string globalize(MemoryBufferRef object, const Renamings& renamings) {
  objcopy::ConfigManager changes;
  changes.ELF.SymbolsToSetVisibility.emplace_back(objcopy::NameMatcher(), ELF::STV_HIDDEN);
  for (const auto& [old_name, new_name] : renamings) {
    add(changes.Common.SymbolsToGlobalize, old_name);
    add(changes.ELF.SymbolsToSetVisibility.back().first, old_name);
    changes.Common.SymbolsToRename[old_name] = new_name;
  }
  return copy_object(object, changes);
}

}  // namespace

const ObjectFormat elf_format{file_magic::elf_relocatable, hide, globalize};

}  // namespace kiln::kilnc
