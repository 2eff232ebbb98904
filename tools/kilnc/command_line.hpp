// As much of Clang's or Emscripten's command line as kilnc must understand. The rest passes through
// unread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::kilnc {

using Words = std::vector<std::string>;

struct Argument {
  enum class Kind : std::uint8_t {
    option,
    source,       ///< C or C++, which may hold kernels and helpers.
    other_input,  ///< For the compiler too, but with no bitcode: assembly, a header to precompile.
    linker_input,
  };

  Kind kind;
  Words words;           ///< The option and its value, or the file's name.
  std::string language;  ///< Of a file: what -x said, if anything.

  const std::string& name() const { return words.front(); }
  /// Whether it is the source of a C++ module's interface.
  bool is_interface() const;
};

struct CommandLine {
  enum class Action : std::uint8_t { compile, link, link_partially, other };

  /// `words` is the compiler, perhaps behind a launcher such as ccache, and then its arguments.
  /// Before them all, `--clang=PROGRAM` names one to compile in its place, and `--module` asks for
  /// a module in place of a program.
  explicit CommandLine(const Words& words);

  /// The options for which `keep(name)` holds, with their values.
  Words options(bool (*keep)(std::string_view name)) const;
  bool has(std::string_view option) const;

  Words launchers;
  std::string compiler;
  std::string linker;               ///< The same, unless Clang stands in for another compiler.
  std::vector<Argument> arguments;  ///< Without -o and -x, and with response files read.
  std::string output;
  Action action = Action::link;
  bool is_module = false;
};

/// How many of the first words are options of kilnc's own.
std::size_t count_own_options(const Words& words);

/// The words that give the arguments to the compiler.
Words spell(const std::vector<Argument>& arguments);

/// The words in a file that has the form of Clang's configuration files: `#` starts a comment, and
/// `<CFGDIR>` stands for the file's folder.
Words read_options(const std::string& file);

}  // namespace kiln::kilnc
