// Closure Compiler renames each property that its externs do not declare. That would break the web
// APIs that are newer than it, messages to workers, and what kiln shows to a page. So kilnc
// declares every word in kiln's libraries as a property, and nobody has to quote a name.
#include "kilnc/platforms/closure_options.hpp"

#include <llvm/ADT/StringExtras.h>

#include <set>
#include <string>

#include "kilnc/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

bool is_in_name(char letter) { return llvm::isAlnum(letter) || letter == '_' || letter == '$'; }

void add_names(llvm::StringRef text, std::set<std::string>& names) {
  while (!(text = text.drop_until(is_in_name)).empty()) {
    const llvm::StringRef word = text.take_while(is_in_name);
    if (!llvm::isDigit(word.front())) names.insert(word.str());
    text = text.drop_front(word.size());
  }
}

std::string externs_for(const std::filesystem::path& libraries) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(libraries)) {
    if (entry.path().extension() == ".js") add_names(read_file(entry.path()).value_or(""), names);
  }
  std::string externs = "/** @fileoverview @externs @suppress {duplicate} */\n";
  for (const std::string& name : names)
    externs += "/** @type {?} */ Object.prototype." + name + ";\n";
  return externs;
}

}  // namespace

Words closure_options(const CommandLine& command, const std::filesystem::path& libraries) {
  const Words options = command.options(
      [](std::string_view name) { return name == "--closure" || name.starts_with("--closure="); });
  if (options.empty()) return {};
  static const ScratchDirectory scratch;
  const std::string externs = scratch.file("kiln_externs.js");
  write_file(externs, externs_for(libraries));
  // Closure leaves a global that it does not know alone, but by default also stops there.
  return {format("--closure-args=--externs '{}' --jscomp_warning=undefinedVars", externs)};
}

}  // namespace kiln::kilnc
