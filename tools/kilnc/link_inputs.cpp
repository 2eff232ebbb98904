#include "kilnc/link_inputs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>
#include <stdexcept>

#include "frontend/common/cpp_abi.hpp"
#include "kilnc/llvm_errors.hpp"
#include "kilnc/objects/object_file.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

namespace cpp_abi = frontend::cpp_abi;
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
    directories_ = library_directories(words, system_directories);
    static_only_ = llvm::is_contained(words, "-static");
    for (const std::string& word : words) add_word(word);
    for (; !needed_.empty(); needed_.pop_front()) {
      const std::string& symbol = needed_.front();
      inputs_.has_mirror |= cpp_abi::is(cpp_abi::Kind::mirror_constructor, symbol);
      inputs_.has_clangs_openmp |= symbol.starts_with("__kmpc_");
      if (strengths_.contains(symbol)) continue;
      if (const auto offer = offered_.find(symbol); offer != offered_.end()) {
        add_member(offer->second);
      } else if (cpp_abi::is(cpp_abi::Kind::mpi_function, symbol)) {
        inputs_.lacks_mpi = true;
      }
    }
    return std::move(inputs_);
  }

 private:
  void add_word(StringRef word) {
    if (word == "-Bstatic" || word == "-Bdynamic") {
      static_only_ = word == "-Bstatic";
    } else if (word.ends_with("-whole-archive")) {
      whole_archives_ = !word.contains("-no-");
    } else if (word.consume_front("-u") || word.consume_front("--undefined=") ||
               word.consume_front("--export=")) {
      needed_.push_back(word.str());
    } else if (word.consume_front("-l")) {
      add_file({"-l" + word.str(), find_library(word, directories_, static_only_)});
    } else if (!word.starts_with("-")) {
      add_file({word.str(), word.str()});
    }
  }

  /// A linker script may stand for the files that it lists, which are sought as libraries are.
  void add_script(StringRef text, const std::filesystem::path& path) {
    if (!scripts_.insert(path).second) return;
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(text, words, "(),\" \t\r\n");
    const auto* first =
        llvm::find_if(words, [](auto word) { return word == "INPUT" || word == "GROUP"; });
    for (const StringRef word : llvm::make_range(first, std::as_const(words).end())) {
      const std::filesystem::path beside = path.parent_path() / word.str();
      if (word.starts_with("-l") || std::filesystem::exists(word.str())) {
        add_word(word);
      } else {
        add_word(exists(beside) ? beside.string() : "-l:" + word.str());
      }
    }
  }

  void add_file(const ObjectPlace& place) {
    auto bytes = llvm::MemoryBuffer::getFile(place.path, false, /*RequiresNullTerminator=*/false);
    if (!bytes) return;
    const llvm::MemoryBufferRef file = *files_.emplace_back(std::move(*bytes));
    if (llvm::identify_magic(file.getBuffer()) == llvm::file_magic::unknown)
      return add_script(file.getBuffer(), place.path);
    std::optional<std::unique_ptr<Archive>> opened =
        llvm::expectedToOptional(Archive::create(file));
    if (!opened) return add_object(file, place.path, place);

    const Archive& archive = *archives_.emplace_back(std::move(*opened));
    archive_places_[&archive] = place;
    if (whole_archives_) {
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
    if (object->launches_kernels && object->bitcode.empty()) {
      throw std::runtime_error(kiln::format(
          "{} launches kernels, but was not compiled with kilnc. Put kilnc before the compiler "
          "there too, or in CMake call kiln_add_kernels on its target.",
          name));
    }
    std::vector<frontend::Unit>& units = inputs_.sources.units;
    const std::size_t first = units.size();
    for (std::string& bitcode : object->bitcode) {
      if (object->launches_kernels) inputs_.launchers.push_back(units.size());
      inputs_.places.push_back(place);
      units.push_back({name, inputs_.bitcode.emplace_back(std::move(bitcode))});
    }
    const bool is_one_unit = units.size() == first + 1;
    const auto homes = is_one_unit ? Homes() : homes_from(first);
    const auto home_of = [&](const std::string& symbol) -> std::optional<std::size_t> {
      if (is_one_unit) return first;
      const auto found = homes.find(symbol);
      return found != homes.end() ? std::optional(found->second) : std::nullopt;
    };
    for (const std::string& symbol : object->strong) define(symbol, true, home_of(symbol));
    for (const std::string& symbol : object->weak) define(symbol, false, home_of(symbol));
    llvm::append_range(needed_, object->needed);
  }

  using Homes = std::unordered_map<std::string, std::size_t>;

  /// For a partial link: which of its units, from `first` on, has each definition.
  Homes homes_from(std::size_t first) const {
    Homes homes;
    for (std::size_t index = first; index < inputs_.sources.units.size(); ++index) {
      const auto& [name, bitcode] = inputs_.sources.units[index];
      llvm::LLVMContext context;
      const auto module = checked(llvm::getLazyBitcodeModule({bitcode, name}, context), name);
      for (const llvm::GlobalValue& symbol : module->global_values()) {
        if (symbol.isDeclarationForLinker() || symbol.hasLocalLinkage()) continue;
        const auto home = homes.emplace(symbol.getName(), index).first;
        if (!symbol.isWeakForLinker()) home->second = index;
      }
    }
    return homes;
  }

  void define(const std::string& symbol, bool strong, std::optional<std::size_t> unit) {
    inputs_.has_own_operator_new |= cpp_abi::is(cpp_abi::Kind::plain_operator_new, symbol);
    const auto [entry, is_first] = strengths_.emplace(symbol, strong);
    auto& definitions = inputs_.sources.definitions;
    if (!is_first && strong && !std::exchange(entry->second, true)) definitions.erase(symbol);
    // All weak definitions are alike, so the first that has source will do.
    if (unit && strong == entry->second) definitions.emplace(symbol, *unit);
  }

  Words directories_;
  bool static_only_ = false;
  bool whole_archives_ = false;
  std::set<std::filesystem::path> scripts_;
  LinkInputs inputs_;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> files_;
  std::vector<std::unique_ptr<Archive>> archives_;
  std::unordered_map<const Archive*, ObjectPlace> archive_places_;
  std::unordered_map<std::string, Archive::Child> offered_;
  std::set<std::pair<const Archive*, std::uint64_t>> taken_;
  std::unordered_map<std::string, bool> strengths_;
  /// The names of `main` on Linux, in Wasm and on Windows.
  std::deque<std::string> needed_{"main", "__main_argc_argv", "wmain", "WinMain", "wWinMain"};
};

}  // namespace

LinkInputs find_link_inputs(const std::vector<Argument>& arguments,
                            const Words& system_directories) {
  return Resolver().run(linker_words(arguments), system_directories);
}

}  // namespace kiln::kilnc
