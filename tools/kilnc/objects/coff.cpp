// objcopy can rename the symbols of COFF. The other changes are to fields of a fixed size.
#include <llvm/Object/COFF.h>

#include <algorithm>
#include <set>

#include "kilnc/llvm_errors.hpp"
#include "kilnc/objects/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

/// A file whose fields can be changed where they are.
struct EditedObject {
  EditedObject(std::string contents, StringRef its_name)
      : bytes(std::move(contents)),
        name(its_name),
        file(checked(object::ObjectFile::createCOFFObjectFile({bytes, name}), name)) {}

  std::string bytes;
  StringRef name;
  std::unique_ptr<object::COFFObjectFile> file;
};

std::string hide(MemoryBufferRef object) {
  static_assert(kilns_section.size() == COFF::NameSize);
  const EditedObject edited(object.getBuffer().str(), object.getBufferIdentifier());
  for (const object::SectionRef& section : edited.file->sections()) {
    const StringRef name = checked(section.getName(), edited.name);
    if (name != clangs_section && name != clangs_command_section) continue;
    auto& header = const_cast<object::coff_section&>(*edited.file->getCOFFSection(section));
    if (name == clangs_section) std::ranges::copy(kilns_section, header.Name);
    header.Characteristics |= COFF::IMAGE_SCN_LNK_REMOVE;
  }
  return edited.bytes;
}

std::string globalize(MemoryBufferRef object, const Renamings& renamings) {
  objcopy::ConfigManager changes;
  std::set<StringRef> renamed;
  for (const auto& [old_name, new_name] : renamings) {
    changes.Common.SymbolsToRename[old_name] = new_name;
    renamed.insert(new_name);
  }
  const EditedObject edited(copy_object(object, changes), object.getBufferIdentifier());
  for (const object::SymbolRef& symbol : edited.file->symbols()) {
    if (!renamed.contains(checked(symbol.getName(), edited.name))) continue;
    // In either size of a symbol's entry, its class is the last byte but one.
    auto* entry =
        static_cast<char*>(const_cast<void*>(edited.file->getCOFFSymbol(symbol).getRawPtr()));
    entry[edited.file->getSymbolTableEntrySize() - 2] = COFF::IMAGE_SYM_CLASS_EXTERNAL;
  }
  return edited.bytes;
}

}  // namespace

const ObjectFormat coff_format{file_magic::coff_object, hide, globalize};

}  // namespace kiln::kilnc
