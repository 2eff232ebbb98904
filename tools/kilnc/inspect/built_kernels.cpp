#include "kilnc/inspect/built_kernels.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Object/Wasm.h>

#include <filesystem>
#include <stdexcept>

#include "frontend/common/cpp_abi.hpp"
#include "kilnc/kernel_table.hpp"
#include "kilnc/llvm_errors.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {

namespace {

/// A page's kernels are in the .wasm beside it.
std::string contents_of(std::filesystem::path file) {
  const std::filesystem::path kind = file.extension();
  if (kind == ".html" || kind == ".js" || kind == ".mjs") file.replace_extension(".wasm");
  std::optional<std::string> bytes;
  if (std::filesystem::is_regular_file(file)) bytes = read_file(file);
  if (!bytes) throw std::runtime_error(format("cannot read '{}'", file.string()));
  return std::move(*bytes);
}

/// The memory that a linked Wasm program starts with. Its file leaves out runs of zeros.
std::optional<std::string> wasm_memory(const std::string& bytes) {
  auto wasm = llvm::expectedToOptional(llvm::object::ObjectFile::createWasmObjectFile({bytes, ""}));
  if (!wasm || (*wasm)->isRelocatableObject()) return {};
  std::string memory;
  for (const llvm::object::WasmSegment& segment : (*wasm)->dataSegments()) {
    const std::size_t start = static_cast<std::uint32_t>(segment.Data.Offset.Inst.Value.Int32);
    memory.resize(std::max(memory.size(), start + segment.Data.Content.size()));
    std::ranges::copy(segment.Data.Content, &memory[start]);
  }
  return memory;
}

/// Nothing for an input of a link.
std::optional<std::string> data_of_program(const std::string& file) {
  std::string bytes = contents_of(file);
  switch (llvm::identify_magic(bytes)) {
    case llvm::file_magic::pecoff_executable:
    case llvm::file_magic::elf_executable:
    case llvm::file_magic::elf_shared_object: return bytes;
    case llvm::file_magic::wasm_object: return wasm_memory(bytes);
    case llvm::file_magic::coff_object:
    case llvm::file_magic::elf_relocatable:
    case llvm::file_magic::bitcode:
    case llvm::file_magic::archive: return {};
    default:
      throw std::runtime_error(
          format("'{}' is no program, library or object file. Build it with kilnc first", file));
  }
}

Library library_of(const frontend::Unit& unit) {
  return Library::of(checked(llvm::getBitcodeTargetTriple({unit.bitcode, unit.name}), unit.name),
                     frontend::cpp_abi::mentions(frontend::cpp_abi::Kind::in_libcxx, unit.bitcode));
}

}  // namespace

std::vector<KernelImage> kernels_in(const Words& files) {
  // With no program to need them, an archive's members would all be left out.
  std::vector<Argument> inputs{{Argument::Kind::option, {"-Wl,--whole-archive"}, ""}};
  for (const std::string& file : files) {
    const std::optional<std::string> data = data_of_program(file);
    if (!data) {
      inputs.push_back({Argument::Kind::linker_input, {file}, ""});
      continue;
    }
    if (files.size() > 1)
      throw std::runtime_error(format("'{}' is linked, so give it alone", file));
    if (std::optional<KernelTable> table = find_table(*data)) return std::move(table->kernels);
    throw std::runtime_error(
        format("'{}' has no kernels that kilnc " KILN_VERSION " has linked", file));
  }
  const LinkInputs found = find_link_inputs(inputs, {});
  if (found.launchers.empty()) return {};
  return decode_table(
             link_kernels(found, library_of(found.sources.units[found.launchers.front()])).table)
      .kernels;
}

}  // namespace kiln::kilnc
