#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

#include <cstdlib>
#include <stdexcept>

#include "kilnc/platforms/compilers.hpp"
#include "kilnc/platforms/platform.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::append_values;
using llvm::StringRef;

void refuse_static_link(const CommandLine& command) {
  const Words options = command.options([](std::string_view name) {
    return name == "-static" || name == "--static" || name == "-static-pie";
  });
  if (options.empty()) return;
  throw std::runtime_error(
      format("{} cannot be used: kiln loads drivers and its CPU module with dlopen, which needs "
             "the shared C library. Use -static-libstdc++ -static-libgcc instead",
             options.front()));
}

void describe_linux(const CommandLine& command, Platform& platform) {
  if (command.action == CommandLine::Action::link && !command.is_module)
    refuse_static_link(command);
  if (const char* list = std::getenv("LIBRARY_PATH")) {
    for (const StringRef directory : llvm::split(list, ':'))
      platform.system_directories.push_back(directory.str());
  }
  append_values(platform.system_directories, "/usr/local/lib", "/usr/lib");
  platform.own_object_options = {"-fPIC"};
  platform.libraries.emplace_back("-ldl");
  platform.ways_to_abort.emplace_back("__assert_fail");
}

void describe_windows(const CommandLine& command, Platform& platform) {
  // As GCC does, and so as its C++ library expects.
  platform.compile_options.emplace_back("-femulated-tls");
  // The program then needs no DLL but Windows' own.
  platform.link_options.emplace_back("-static");
  if (command.linker == command.compiler)
    append_values(platform.link_options, "-fuse-ld=lld", "-femulated-tls");
  append_values(platform.ways_to_abort, "_assert", "_wassert");
  platform.aligned_allocators = {"_aligned_malloc", "_aligned_free"};
  platform.links_operator_new = true;
}

std::string triple_of(const CommandLine& command) {
  Words options = command.options([](std::string_view name) {
    return name.starts_with("--target") || name == "-target" || name == "-m32" || name == "-mx32";
  });
  options.emplace_back("-dumpmachine");
  return ask(command.linker, options);
}

}  // namespace

Platform find_desktop(const CommandLine& command) {
  const std::string& compiler = command.compiler;
  const std::string advice = format(
      "Use Clang {0} to {1}: for example `kilnc clang++-{1} ...`, or to link with another "
      "compiler, "
      "`kilnc --clang=clang++-{1} g++ ...`.",
      oldest_clang, LLVM_VERSION_MAJOR);
  const std::string version = StringRef(ask(compiler, {"--version", "-Wno-version-check"}))
                                  .split("clang version ")
                                  .second.str();
  if (version.empty()) {
    throw std::runtime_error(format(
        "'{}' is not Clang, and kiln reads kernels from Clang's bitcode. {}", compiler, advice));
  }
  const int clang_version = checked_clang_version(compiler, version, advice);

  const Words libraries =
      command.options([](std::string_view name) { return name.starts_with("-stdlib="); });
  const bool has_libcxx = !libraries.empty() && libraries.back() == "-stdlib=libc++";
  const std::string triple = triple_of(command);
  Platform platform{.library = Library::of(triple, has_libcxx),
                    .compile_options = {"-Qunused-arguments"},
                    .libraries = {"-pthread"},
                    .ways_to_abort = {"abort", "_ZSt21__glibcxx_assert_failPKciS0_S0_"}};
  // Before any file is compiled, since kiln's message is clearer than those of its headers.
  if (command.action != CommandLine::Action::other)
    platform.libraries.insert(platform.libraries.begin(), platform.library.archive());
  const bool is_windows = platform.library.name.starts_with("windows");
  is_windows ? describe_windows(command, platform) : describe_linux(command, platform);
  if (command.linker == compiler) {
    platform.link_options.emplace_back("-Qunused-arguments");
  } else {
    platform.compile_options.push_back("--target=" + triple);
    stand_in_for_gcc(command, clang_version, platform);
  }
  return platform;
}

}  // namespace kiln::kilnc
