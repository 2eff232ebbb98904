#include "kilnc/platforms/compilers.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <stdexcept>

#include "kilnc/cache.hpp"
#include "kilnc/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

std::string remembered(const std::string& compiler, const Words& options, auto find_answer) {
  Words command{compiler};
  llvm::append_range(command, options);
  return cached(join(command, "\n") + stamp_of(find_program(compiler)), [&] {
    const ScratchDirectory scratch;
    const std::string file = scratch.file("answer");
    find_answer(command, file);
    return llvm::StringRef(read_file(file).value_or("")).trim().str();
  });
}

}  // namespace

std::string ask(const std::string& compiler, const Words& options) {
  return remembered(compiler, options,
                    [](const Words& command, const std::string& file) { run(command, file); });
}

std::string complaints_of(const std::string& compiler, const Words& options) {
  return remembered(compiler, options, [](Words command, const std::string& file) {
    llvm::append_values(command, "-fsyntax-only", "-fdiagnostics-color=never", "-x", "c++",
                        "/dev/null");
    try {
      run(command, {}, file);
      write_file(file, "");
    } catch (const StepFailed&) {  // NOLINT(bugprone-empty-catch): the file says why.
    }
  });
}

int checked_clang_version(const std::string& compiler, const std::string& text,
                          const std::string& advice) {
  int version = 0;
  llvm::StringRef(text).consumeInteger(10, version);
  if (version > LLVM_VERSION_MAJOR) {
    throw std::runtime_error(format("'{}' is Clang {}, which is newer than kilnc's LLVM {}. {}",
                                    compiler, version, LLVM_VERSION_MAJOR, advice));
  }
  if (version < oldest_clang) {
    throw std::runtime_error(format("'{}' is Clang {}, which is too old for kiln's headers. {}",
                                    compiler, version, advice));
  }
  return version;
}

}  // namespace kiln::kilnc
