#include "kilnc/own_objects.hpp"

#include <llvm/ADT/STLExtras.h>

#include "support/files.hpp"

namespace kiln::kilnc {

using llvm::append_range;

ObjectMaker::ObjectMaker(const CommandLine& command, const Platform& platform,
                         const ScratchDirectory& scratch)
    : command_{command.compiler}, scratch_(scratch) {
  append_range(command_, platform.compile_options);
  append_range(command_, command.options([](std::string_view name) {
    return name.starts_with("--target") || name == "-target" || name.starts_with("-fcf-protection");
  }));
  append_range(command_, platform.own_object_options);
}

std::string ObjectMaker::compile(const std::string& name, std::string_view contents,
                                 const Words& options) const {
  const std::string source = scratch_.file(name);
  const std::string object = source + ".o";
  write_file(source, contents);
  Words words = command_;
  append_range(words, options);
  append_range(words, Words{"-c", "-w", source, "-o", object});
  run(words);
  return read_file(object).value_or("");
}

}  // namespace kiln::kilnc
