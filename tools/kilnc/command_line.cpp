#include "kilnc/command_line.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>

#include <array>
#include <stdexcept>

namespace kiln::kilnc {
namespace {

using llvm::is_contained;
using llvm::StringRef;

constexpr std::array<StringRef, 4> interface_extensions{".cppm", ".ccm", ".cxxm", ".c++m"};

bool takes_next_word(StringRef option) {
  return is_contained<StringRef>({"-o",
                                  "-x",
                                  "-D",
                                  "-U",
                                  "-I",
                                  "-L",
                                  "-l",
                                  "-B",
                                  "-F",
                                  "-T",
                                  "-u",
                                  "-e",
                                  "-z",
                                  "-MF",
                                  "-MT",
                                  "-MQ",
                                  "-MJ",
                                  "-include",
                                  "-include-pch",
                                  "-imacros",
                                  "-isystem",
                                  "-iquote",
                                  "-idirafter",
                                  "-iprefix",
                                  "-iwithprefix",
                                  "-iwithprefixbefore",
                                  "-isysroot",
                                  "-ivfsoverlay",
                                  "-cxx-isystem",
                                  "-stdlib++-isystem",
                                  "--sysroot",
                                  "-target",
                                  "-arch",
                                  "-rpath",
                                  "-resource-dir",
                                  "--param",
                                  "--config",
                                  "-mllvm",
                                  "-Xclang",
                                  "-Xlinker",
                                  "-Xassembler",
                                  "-Xpreprocessor",
                                  "-Xanalyzer",
                                  "-dumpdir",
                                  "-working-directory",
                                  "--serialize-diagnostics",
                                  "-fdebug-compilation-dir"},
                                 option);
}

bool takes_next_word_in_emscripten(StringRef option) {
  return is_contained<StringRef>({"--cache",
                                  "--closure",
                                  "--closure-args",
                                  "--compiler-wrapper",
                                  "--em-config",
                                  "--embed-file",
                                  "--emit-minification-map",
                                  "--emit-tsd",
                                  "--exclude-file",
                                  "--extern-post-js",
                                  "--extern-pre-js",
                                  "--js-library",
                                  "--js-transform",
                                  "--minify",
                                  "--oformat",
                                  "--output-eol",
                                  "--output_eol",
                                  "--post-js",
                                  "--pre-js",
                                  "--preload-file",
                                  "--shell-file",
                                  "--source-map-base",
                                  "--use-port",
                                  "--valid-abspath"},
                                 option);
}

/// Whether the word after -s is one of Emscripten's settings. Otherwise -s strips the program.
bool is_setting(StringRef word) {
  const StringRef name = word.split('=').first;
  return !name.empty() && llvm::all_of(name, [](char c) {
    return llvm::isUpper(c) || llvm::isDigit(c) || c == '_';
  });
}

Argument::Kind kind_of_file(StringRef name, StringRef language) {
  using Kind = Argument::Kind;
  if (!language.empty()) {
    return is_contained<StringRef>(
               {"c", "c++", "cpp-output", "c++-cpp-output", "c++-module", "pcm"}, language)
               ? Kind::source
               : Kind::other_input;
  }
  const StringRef extension = llvm::sys::path::extension(name);
  if (is_contained(interface_extensions, extension) ||
      is_contained<StringRef>({".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP", ".CXX",
                               ".C++", ".c", ".i", ".ii", ".iim", ".pcm"},
                              extension)) {
    return Kind::source;
  }
  return is_contained<StringRef>({".s", ".S", ".h", ".hh", ".hpp", ".hxx", ".H", ".ll"}, extension)
             ? Kind::other_input
             : Kind::linker_input;
}

Words with_response_files_read(llvm::ArrayRef<std::string> words) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(pointers)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  return {pointers.begin(), pointers.end()};
}

/// With what `-Wl,@file` holds spelled out.
Words with_linkers_files_read(const Words& words) {
  Words all;
  for (StringRef word : words) {
    if (!word.contains(",@") || !word.consume_front("-Wl,")) {
      all.push_back(word.str());
      continue;
    }
    Words pieces;
    for (const StringRef piece : llvm::split(word, ',')) pieces.push_back(piece.str());
    for (const std::string& piece : with_response_files_read(pieces))
      llvm::append_values(all, "-Xlinker", piece);
  }
  return all;
}

CommandLine::Action action_of(const CommandLine& command) {
  const auto has_any = [&](std::initializer_list<std::string_view> options) {
    return llvm::any_of(options, [&](std::string_view option) { return command.has(option); });
  };
  const auto has_kind = [&](Argument::Kind kind) {
    return llvm::any_of(command.arguments, [&](const Argument& each) { return each.kind == kind; });
  };
  if (has_any({"-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-llvm", "--precompile", "-###",
               "--version", "--help"})) {
    return CommandLine::Action::other;
  }
  if (command.has("-c")) {
    return has_kind(Argument::Kind::source) ? CommandLine::Action::compile
                                            : CommandLine::Action::other;
  }
  if (command.has("-r")) return CommandLine::Action::link_partially;
  const auto gives_file = [](const Argument& each) {
    return each.name() == "-Xlinker" && !each.words.back().starts_with('-');
  };
  return has_kind(Argument::Kind::source) || has_kind(Argument::Kind::linker_input) ||
                 llvm::any_of(command.arguments, gives_file)
             ? CommandLine::Action::link
             : CommandLine::Action::other;
}

}  // namespace

bool Argument::is_interface() const {
  return language.empty() ? is_contained(interface_extensions, llvm::sys::path::extension(name()))
                          : language == "c++-module";
}

std::size_t count_own_options(const Words& words) {
  const auto is_own = [](StringRef word) {
    return word.starts_with("--clang=") || word == "--module";
  };
  return llvm::find_if_not(words, is_own) - words.begin();
}

CommandLine::CommandLine(const Words& words) {
  llvm::ArrayRef<std::string> rest = words;
  const auto is_launcher = [](StringRef word) {
    return is_contained<StringRef>({"ccache", "sccache", "distcc", "icecc"},
                                   llvm::sys::path::filename(word));
  };
  for (std::size_t left = count_own_options(words); left > 0; --left) {
    StringRef option = rest.consume_front();
    if (option.consume_front("--clang=")) {
      compiler = option.str();
    } else {
      is_module = true;
    }
  }
  while (rest.size() > 1 && is_launcher(rest.front())) launchers.push_back(rest.consume_front());
  linker = rest.consume_front();
  if (compiler.empty()) compiler = linker;

  const Words all = with_linkers_files_read(with_response_files_read(rest));
  std::string language;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const StringRef word = all[index];
    if (!word.starts_with("-") || word == "-") {
      arguments.push_back({kind_of_file(word, language), {word.str()}, language});
      continue;
    }
    Words option{word.str()};
    if (index + 1 < all.size()) {
      if (takes_next_word(word) || takes_next_word_in_emscripten(word)) {
        option.push_back(all[++index]);
      } else if (word == "-s" && is_setting(all[index + 1])) {
        option.back() += all[++index];
      }
    }
    const std::string value = option.size() == 2 ? option.back() : word.substr(2).str();
    if (word.starts_with("-o") && !word.starts_with("-obj") && !word.starts_with("-off")) {
      output = value;
    } else if (word.starts_with("-x")) {
      language = value == "none" ? "" : value;
    } else {
      arguments.push_back({Argument::Kind::option, std::move(option), ""});
    }
  }
  action = action_of(*this);
}

Words CommandLine::options(bool (*keep)(std::string_view)) const {
  Words kept;
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::option && keep(argument.name())) {
      llvm::append_range(kept, argument.words);
    }
  }
  return kept;
}

bool CommandLine::has(std::string_view option) const {
  return llvm::any_of(arguments, [&](const Argument& each) { return each.name() == option; });
}

Words spell(const std::vector<Argument>& arguments) {
  Words words;
  std::string language;
  for (const Argument& argument : arguments) {
    if (argument.kind != Argument::Kind::option && argument.language != language) {
      language = argument.language;
      llvm::append_values(words, "-x", language.empty() ? "none" : language);
    }
    llvm::append_range(words, argument.words);
  }
  return words;
}

Words read_options(const std::string& file) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> pointers;
  llvm::cl::ExpansionContext context(allocator, llvm::cl::tokenizeConfigFile);
  if (llvm::Error error = context.readConfigFile(file, pointers)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  return {pointers.begin(), pointers.end()};
}

}  // namespace kiln::kilnc
