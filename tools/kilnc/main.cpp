#include <llvm/Config/llvm-config.h>

#include <iostream>

#include "kilnc/inspect/inspect.hpp"
#include "kilnc/steps.hpp"
#include "kilnc/system.hpp"
#include "kilnc/webkit_catches.hpp"

namespace {

constexpr const char* usage = R"(usage: kilnc [--clang=PROGRAM] [--module] COMPILER [ARGUMENTS...]
       kilnc inspect FILE... [OPTIONS]
       kilnc fix-catches MODULE.wasm

Runs Clang or Emscripten with those arguments, and builds the kernels of the program. Put it
before each command that compiles or links:

  kilnc clang++ -O2 app.cpp -o app
  kilnc clang++ -O2 -c helper.cpp
  kilnc em++ -O2 app.cpp -o app.html

With --clang, that program compiles in place of COMPILER, which still links:

  kilnc --clang=clang++ g++ -O2 app.cpp -o app

With --module, it builds the kernels that KILN_EXPORT names into an ES module, with its
TypeScript types beside it:

  kilnc --module clang++ kernels.cpp -o kernels.js

`kilnc inspect` shows the kernels of what has been built; give it --help for more.
`kilnc fix-catches` makes WebKit catch the exceptions of a module that kilnc did not link.

Compiled kernels are cached in KILN_CACHE_DIR, or else in ~/.cache/kiln.
)";

void dispatch(const kiln::kilnc::CommandLine& command) {
  using namespace kiln::kilnc;
  const Platform platform = find_platform(command);
  switch (command.action) {
    case CommandLine::Action::compile: return compile_all(command, platform);
    case CommandLine::Action::link:
      return command.is_module ? link_module(command, platform) : link(command, platform);
    case CommandLine::Action::link_partially: return link_partially(command, platform);
    case CommandLine::Action::other: return pass_on(command, platform);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const kiln::kilnc::Words words(arguments + 1, arguments + count);
  if (words == kiln::kilnc::Words{"--version"}) {
    std::cout << "kilnc " KILN_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    return 0;
  }
  if (!words.empty() && words.front() == "inspect") {
    kiln::kilnc::inspect({words.begin() + 1, words.end()});
    return 0;
  }
  if (words.size() == 2 && words.front() == "fix-catches") {
    kiln::kilnc::fix_catches_for_webkit(words.back());
    return 0;
  }
  const std::size_t compiler = kiln::kilnc::count_own_options(words);
  if (words.size() <= compiler || words[compiler].starts_with('-')) {
    const bool asked = words == kiln::kilnc::Words{"--help"};
    (asked ? std::cout : std::cerr) << usage;
    return asked ? 0 : 2;
  }
  dispatch(kiln::kilnc::CommandLine(words));
  return 0;
} catch (const kiln::kilnc::StepFailed& failure) {
  return failure.status;
} catch (const std::exception& error) {
  std::cerr << "kilnc: error: " << error.what() << '\n';
  return 1;
}
