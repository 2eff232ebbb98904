#include "kilnc/object_file.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include "kilnc/llvm_errors.hpp"
#include "support/files.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

constexpr StringLiteral clangs_section = ".llvmbc";
constexpr StringLiteral clangs_command_section = ".llvmcmd";
constexpr StringLiteral kilns_section = ".kiln.il";
constexpr StringLiteral record_prefix = "_ZN4kiln6detail13kernel_recordI";

std::string embedded_bitcode(const object::SymbolicFile& file, LLVMContext& context) {
  const StringRef name = file.getFileName();
  if (const auto* native = dyn_cast<object::ObjectFile>(&file)) {
    for (const object::SectionRef& section : native->sections()) {
      if (checked(section.getName(), name) == (native->isWasm() ? clangs_section : kilns_section)) {
        return checked(section.getContents(), name).str();
      }
    }
    return "";
  }
  const auto module = checked(getLazyBitcodeModule(file.getMemoryBufferRef(), context), name);
  const GlobalVariable* embedded = module->getNamedGlobal("llvm.embedded.module");
  return embedded ? cast<ConstantDataArray>(embedded->getInitializer())->getAsString().str() : "";
}

}  // namespace

std::optional<ObjectContents> read_object(MemoryBufferRef bytes) {
  using object::BasicSymbolRef;
  const file_magic magic = identify_magic(bytes.getBuffer());
  if (magic != file_magic::elf_relocatable && magic != file_magic::wasm_object &&
      magic != file_magic::bitcode)
    return std::nullopt;
  LLVMContext context;
  const StringRef name = bytes.getBufferIdentifier();
  const auto file = checked(object::SymbolicFile::createSymbolicFile(bytes, magic, &context), name);

  ObjectContents contents{embedded_bitcode(*file, context), {}, {}, {}};
  for (const BasicSymbolRef& symbol : file->symbols()) {
    std::string text;
    raw_string_ostream out(text);
    check(symbol.printName(out), name);
    contents.launches_kernels |= text.starts_with(record_prefix);
    const std::uint32_t flags = checked(symbol.getFlags(), name);
    const bool weak = (flags & BasicSymbolRef::SF_Weak) != 0;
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
  if (identify_magic(bytes) != file_magic::elf_relocatable) return;
  const auto object = checked(object::createBinary({bytes, path}), path);

  objcopy::ConfigManager config;
  config.Common.SectionsToRename[clangs_section] = {
      clangs_section, kilns_section,
      objcopy::SectionFlag::SecExclude | objcopy::SectionFlag::SecReadonly};
  check(
      config.Common.ToRemove.addMatcher(objcopy::NameOrPattern::create(
          clangs_command_section, objcopy::MatchStyle::Literal, [](Error error) { return error; })),
      path);
  check(writeToOutput(path,
                      [&](raw_ostream& out) {
                        return objcopy::executeObjcopyOnBinary(config, *object, out);
                      }),
        path);
}

}  // namespace kiln::kilnc
