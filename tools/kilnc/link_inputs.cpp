#include "kilnc/link_inputs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>
#include <stdexcept>

#include "kilnc/object_file.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::StringRef;
using llvm::object::Archive;

/// The symbols in Emscripten's list, which is `_a,_b` or `["_a", "_b"]`, or `@` and a file of them.
Words exported_symbols(StringRef list) {
  const std::string text =
      list.consume_front("@") ? read_file(list.str()).value_or("") : list.str();
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(text, names, "[],'\" \t\r\n");
  Words symbols;
  for (const StringRef name : names) symbols.push_back(name.drop_front().str());
  return symbols;
}

/// The arguments as the linker will see them, with each short option joined to its value.
Words linker_words(const std::vector<Argument>& arguments) {
  Words words;
  const auto add = [&](StringRef word) {
    if (!words.empty() &&
        llvm::is_contained<StringRef>({"-l", "-L", "-u", "-rpath"}, words.back())) {
      words.back() += word;
    } else {
      words.push_back(word.str());
    }
  };
  for (const Argument& argument : arguments) {
    StringRef name = argument.name();
    if (name.consume_front("-Wl,")) {
      for (const StringRef word : llvm::split(name, ',')) add(word);
    } else if (name.consume_front("-sEXPORTED_FUNCTIONS=")) {
      for (const std::string& symbol : exported_symbols(name)) add("-u" + symbol);
    } else if (name == "-Xlinker") {
      add(argument.words.back());
    } else if (argument.words.size() == 1 || name == "-l" || name == "-L" || name == "-u") {
      for (const std::string& word : argument.words) add(word);
    }
  }
  return words;
}

Words library_directories(const Words& words, const Words& system_directories) {
  Words directories;
  for (StringRef word : words) {
    if (word.consume_front("-L")) directories.push_back(word.str());
  }
  llvm::append_range(directories, system_directories);
  return directories;
}

std::string find_library(StringRef name, const Words& directories, bool static_only) {
  Words files{name.starts_with(":") ? name.drop_front().str() : "lib" + name.str() + ".a"};
  if (!static_only) files.insert(files.begin(), "lib" + name.str() + ".so");
  for (const std::filesystem::path directory : directories) {
    for (const std::string& file : files) {
      std::error_code ignored;
      if (std::filesystem::exists(directory / file, ignored)) return directory / file;
    }
  }
  return "";
}

/// Resolves symbols as a linker does. What it cannot read, it leaves for the linker to report.
class Resolver {
 public:
  LinkInputs run(const Words& words, const Words& system_directories) {
    const Words directories = library_directories(words, system_directories);
    bool static_only = llvm::is_contained(words, "-static");
    bool whole_archives = false;
    for (StringRef word : words) {
      if (word == "-Bstatic" || word == "-Bdynamic") {
        static_only = word == "-Bstatic";
      } else if (word.ends_with("-whole-archive")) {
        whole_archives = !word.contains("-no-");
      } else if (word.consume_front("-u") || word.consume_front("--export=")) {
        needed_.push_back(word.str());
      } else if (word.consume_front("-l")) {
        add_file({"-l" + word.str(), find_library(word, directories, static_only)}, whole_archives);
      } else if (!word.starts_with("-")) {
        add_file({word.str(), word.str()}, whole_archives);
      }
    }
    for (; !needed_.empty(); needed_.pop_front()) {
      const std::string& symbol = needed_.front();
      inputs_.has_mirror |= symbol.starts_with("_ZN4kiln6detail12MirrorHandleC");
      if (strengths_.contains(symbol)) continue;
      if (const auto offer = offered_.find(symbol); offer != offered_.end()) {
        add_member(offer->second);
      } else if (symbol.starts_with("_ZN4kiln3mpi") || symbol.starts_with("_ZNK4kiln3mpi")) {
        inputs_.lacks_mpi = true;
      }
    }
    inputs_.has_own_operator_new = strengths_.contains("_Znwm");
    return std::move(inputs_);
  }

 private:
  void add_file(const ObjectPlace& place, bool whole_archive) {
    auto bytes = llvm::MemoryBuffer::getFile(place.path, false, /*RequiresNullTerminator=*/false);
    if (!bytes) return;
    const llvm::MemoryBufferRef file = *files_.emplace_back(std::move(*bytes));
    std::optional<std::unique_ptr<Archive>> opened =
        llvm::expectedToOptional(Archive::create(file));
    if (!opened) return add_object(file, place.path, place);

    const Archive& archive = *archives_.emplace_back(std::move(*opened));
    archive_places_[&archive] = place;
    if (whole_archive) {
      llvm::Error error = llvm::Error::success();
      for (const Archive::Child& member : archive.children(error)) add_member(member);
      llvm::consumeError(std::move(error));
    }
    for (const Archive::Symbol& symbol : archive.symbols()) {
      if (const auto member = llvm::expectedToOptional(symbol.getMember())) {
        offered_.emplace(symbol.getName(), *member);
      }
    }
  }

  void add_member(const Archive::Child& member) {
    if (!taken_.emplace(member.getParent(), member.getChildOffset()).second) return;
    if (const auto bytes = llvm::expectedToOptional(member.getMemoryBufferRef())) {
      ObjectPlace place = archive_places_[member.getParent()];
      place.member = member.getChildOffset();
      add_object(*bytes, kiln::format("{}({})", place.path, bytes->getBufferIdentifier().str()),
                 place);
    }
  }

  void add_object(llvm::MemoryBufferRef bytes, const std::string& name, const ObjectPlace& place) {
    std::optional<ObjectContents> object = read_object(bytes);
    if (!object) return;
    inputs_.is_wasm |= bytes.getBuffer().starts_with(llvm::StringRef("\0asm", 4));
    std::optional<std::size_t> unit;
    if (!object->bitcode.empty()) {
      unit = inputs_.sources.units.size();
      inputs_.places.push_back(place);
      inputs_.sources.units.push_back(
          {name, inputs_.bitcode.emplace_back(std::move(object->bitcode))});
    }
    if (object->launches_kernels) {
      if (!unit) {
        throw std::runtime_error(kiln::format(
            "{} launches kernels, but was not compiled with kilnc. Put kilnc before the compiler "
            "there too, or in CMake call kiln_add_kernels on its target.",
            name));
      }
      inputs_.launchers.push_back(*unit);
    }
    for (const std::string& symbol : object->strong) define(symbol, true, unit);
    for (const std::string& symbol : object->weak) define(symbol, false, unit);
    llvm::append_range(needed_, object->needed);
  }

  void define(const std::string& symbol, bool strong, std::optional<std::size_t> unit) {
    const auto [entry, is_first] = strengths_.emplace(symbol, strong);
    auto& definitions = inputs_.sources.definitions;
    if (!is_first && strong && !std::exchange(entry->second, true)) definitions.erase(symbol);
    // All weak definitions are alike, so the first that has source will do.
    if (unit && strong == entry->second) definitions.emplace(symbol, *unit);
  }

  LinkInputs inputs_;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> files_;
  std::vector<std::unique_ptr<Archive>> archives_;
  std::unordered_map<const Archive*, ObjectPlace> archive_places_;
  std::unordered_map<std::string, Archive::Child> offered_;
  std::set<std::pair<const Archive*, std::uint64_t>> taken_;
  std::unordered_map<std::string, bool> strengths_;
  std::deque<std::string> needed_{"main", "__main_argc_argv"};  // The second is its name in Wasm.
};

}  // namespace

LinkInputs find_link_inputs(const std::vector<Argument>& arguments,
                            const Words& system_directories) {
  return Resolver().run(linker_words(arguments), system_directories);
}

}  // namespace kiln::kilnc
