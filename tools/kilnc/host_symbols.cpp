#include "kilnc/host_symbols.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ArchiveWriter.h>

#include <map>

#include "kilnc/llvm_errors.hpp"
#include "kilnc/objects/object_file.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using frontend::HostSymbol;

/// A demangler takes the ending for that of a copy.
std::string name_in_link(const HostSymbol& symbol) {
  return symbol.unit ? format("{}.kiln.{}", symbol.name, *symbol.unit) : symbol.name;
}

/// By the offsets of an archive's members, or none for an object file.
using RenamingsInFile = std::map<std::optional<std::uint64_t>, Renamings>;

/// The linker may be too old for bitcode that kilnc writes, so an object of -flto is compiled
/// first.
std::string exposed(llvm::MemoryBufferRef object, const Renamings& renamings,
                    const ObjectMaker& maker) {
  if (llvm::identify_magic(object.getBuffer()) != llvm::file_magic::bitcode)
    return make_global(object, renamings);
  return make_global(
      {maker.compile("exposed.bc", object.getBuffer(), {"-O2"}), object.getBufferIdentifier()},
      renamings);
}

std::string with_symbols_exposed(const std::string& path, const RenamingsInFile& renamings,
                                 const ObjectMaker& maker) {
  const std::string bytes = read_file(path).value_or("");
  if (const auto whole = renamings.find({}); whole != renamings.end()) {
    return exposed({bytes, path}, whole->second, maker);
  }
  const auto archive = checked(llvm::object::Archive::create({bytes, path}), path);
  std::deque<std::string> changed;
  std::vector<llvm::NewArchiveMember> members;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : archive->children(error)) {
    llvm::MemoryBufferRef member = checked(child.getMemoryBufferRef(), path);
    if (const auto own = renamings.find(child.getChildOffset()); own != renamings.end()) {
      member = {changed.emplace_back(exposed(member, own->second, maker)),
                member.getBufferIdentifier()};
    }
    members.emplace_back(member);
  }
  check(std::move(error), path);
  return checked(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                            archive->kind(),
                                            /*Deterministic=*/true, /*Thin=*/false),
                 path)
      ->getBuffer()
      .str();
}

/// Returns whether the argument had the word.
bool substitute(Argument& argument, const std::string& word, const std::string& path) {
  const Words before = argument.words;
  if (join(argument.words, "") == word || argument.words == Words{"-Xlinker", word}) {
    argument = {Argument::Kind::linker_input, {path}, ""};
  } else if (argument.name().starts_with("-Wl,")) {
    Words pieces;
    for (const llvm::StringRef piece : llvm::split(argument.name(), ',')) {
      pieces.push_back(piece == word ? path : piece.str());
    }
    argument.words = {join(pieces, ",")};
  }
  return argument.words != before;
}

}  // namespace

std::string symbols_source(const std::vector<HostSymbol>& symbols) {
  if (symbols.empty()) return "";
  std::map<std::string, std::size_t> numbers;
  std::string declarations;
  std::string addresses;
  for (const HostSymbol& symbol : symbols) {
    const auto [entry, is_new] = numbers.try_emplace(name_in_link(symbol), numbers.size());
    if (is_new) {
      declarations += format("extern \"C\" [[gnu::weak]] {} symbol{}{} asm({});\n",
                             symbol.is_function ? "void" : "const char", entry->second,
                             symbol.is_function ? "()" : "[]", string_literal(entry->first));
    }
    addresses += format("(const void*)&symbol{}, ", entry->second);
  }
  return declarations +
         format(
             R"(extern "C" [[gnu::visibility("hidden")]] const void* const kiln_embedded_symbols[] = {{{}}};)"
             "\n",
             addresses);
}

void expose_local_symbols(const std::vector<HostSymbol>& symbols, const LinkInputs& inputs,
                          std::vector<Argument>& arguments, const ObjectMaker& maker,
                          const ScratchDirectory& scratch) {
  std::map<std::pair<std::string, std::string>, RenamingsInFile> files;
  for (const HostSymbol& symbol : symbols) {
    if (!symbol.unit || *symbol.unit >= inputs.places.size()) continue;
    const ObjectPlace& place = inputs.places[*symbol.unit];
    files[{place.word, place.path}][place.member][symbol.name] = name_in_link(symbol);
  }
  for (const auto& [number, file] : llvm::enumerate(files)) {
    const auto& [word, path] = file.first;
    const std::string copy =
        scratch.file(format("{}-{}", number, std::filesystem::path(path).filename().string()));
    write_file(copy, with_symbols_exposed(path, file.second, maker));
    bool is_named = false;
    for (Argument& argument : arguments) is_named |= substitute(argument, word, copy);
    if (!is_named) {
      throw std::runtime_error(
          format("a kernel needs the address of a local symbol in {}, which a linker script brings "
                 "in. Name that file on the command line",
                 path));
    }
  }
}

}  // namespace kiln::kilnc
