#include "kilnc/objects/object_file.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Endian.h>

#include "kilnc/llvm_errors.hpp"
#include "kilnc/objects/format.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

const ObjectFormat* format_of(StringRef bytes) {
  for (const ObjectFormat* known : {&coff_format, &elf_format, &wasm_format}) {
    if (known->magic == identify_magic(bytes)) return known;
  }
  return nullptr;
}

/// A file of bitcode is a signature, and then blocks that each have their length in a second word.
std::vector<std::string> files_in(StringRef section) {
  constexpr std::size_t word = 4;
  std::vector<std::string> files;
  while (section.size() >= word) {
    std::size_t size = word;
    if (identify_magic(section) == file_magic::bitcode) {
      files.emplace_back();
    } else if (section.size() >= 2 * word) {
      size = (2 + std::size_t{support::endian::read32le(section.data() + word)}) * word;
    }
    if (files.empty()) return {section.str()};  // For its reader to refuse.
    files.back() += section.substr(0, size);
    section = section.substr(size);
  }
  return files;
}

std::vector<std::string> embedded_bitcode(const object::SymbolicFile& file, LLVMContext& context) {
  const StringRef name = file.getFileName();
  if (const auto* native = dyn_cast<object::ObjectFile>(&file)) {
    const StringRef wanted =
        format_of(file.getData())->hide_bitcode ? kilns_section : clangs_section;
    std::vector<std::string> files;
    for (const object::SectionRef& section : native->sections()) {
      if (checked(section.getName(), name) == wanted)
        append_range(files, files_in(checked(section.getContents(), name)));
    }
    return files;
  }
  const auto module = checked(getLazyBitcodeModule(file.getMemoryBufferRef(), context), name);
  const GlobalVariable* embedded = module->getNamedGlobal("llvm.embedded.module");
  if (!embedded) return {};
  return {cast<ConstantDataArray>(embedded->getInitializer())->getAsString().str()};
}

/// A symbol that is missing is one that the compiler found no use for, unless a tool removed it.
void check_found_once(MemoryBufferRef bytes, const Renamings& renamings) {
  const StringRef name = bytes.getBufferIdentifier();
  const auto file = checked(object::ObjectFile::createObjectFile(bytes), name);
  std::map<StringRef, int> counts;
  bool is_stripped = file->isELF();
  for (const object::SymbolRef& symbol : file->symbols()) {
    ++counts[checked(symbol.getName(), name)];
    is_stripped &= checked(symbol.getType(), name) != object::SymbolRef::ST_File;
  }
  for (const auto& [symbol, new_name] : renamings) {
    if (counts[symbol] == 1 || (counts[symbol] == 0 && !is_stripped)) continue;
    throw std::runtime_error(kiln::format(
        "a kernel needs the address of the local symbol {} in {}, {}", symbol, name.str(),
        counts[symbol] == 0
            ? "which has been stripped. Strip the program instead, after it is linked"
            : "which has several of that name. Give the link its objects, not a partial link"));
  }
}

}  // namespace

std::optional<ObjectContents> read_object(MemoryBufferRef bytes) {
  using object::BasicSymbolRef;
  const file_magic magic = identify_magic(bytes.getBuffer());
  if (!format_of(bytes.getBuffer()) && magic != file_magic::bitcode) return std::nullopt;
  LLVMContext context;
  const StringRef name = bytes.getBufferIdentifier();
  const auto file = checked(object::SymbolicFile::createSymbolicFile(bytes, magic, &context), name);

  ObjectContents contents{embedded_bitcode(*file, context), {}, {}, {}};
  for (const BasicSymbolRef& symbol : file->symbols()) {
    std::string text;
    raw_string_ostream out(text);
    check(symbol.printName(out), name);
    const std::uint32_t flags = checked(symbol.getFlags(), name);
    const bool weak = (flags & BasicSymbolRef::SF_Weak) != 0;
    contents.launches_kernels |= weak && text == "kiln_embedded_symbols";
    if ((flags & BasicSymbolRef::SF_Undefined) != 0) {
      if (!weak) contents.needed.push_back(std::move(text));
    } else if ((flags & BasicSymbolRef::SF_Global) != 0) {
      (weak ? contents.weak : contents.strong).push_back(std::move(text));
    }
  }
  return contents;
}

void hide_bitcode(const std::string& path) {
  const std::string bytes = read_file(path).value_or("");
  const ObjectFormat* known = format_of(bytes);
  if (!known || !known->hide_bitcode) return;
  // To a new file, since a compiler cache may have linked this one to its own.
  check(writeToOutput(path,
                      [&](raw_ostream& out) {
                        out << known->hide_bitcode({bytes, path});
                        return Error::success();
                      }),
        path);
}

std::string make_global(MemoryBufferRef object, const Renamings& renamings) {
  check_found_once(object, renamings);
  return format_of(object.getBuffer())->make_global(object, renamings);
}

std::string copy_object(MemoryBufferRef object, const objcopy::ConfigManager& changes) {
  const StringRef name = object.getBufferIdentifier();
  std::string bytes;
  raw_string_ostream out(bytes);
  check(objcopy::executeObjcopyOnBinary(changes, *checked(object::createBinary(object), name), out),
        name);
  return bytes;
}

}  // namespace kiln::kilnc
