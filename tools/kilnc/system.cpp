#include "kilnc/system.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <stdexcept>

#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {

namespace fs = std::filesystem;

void run(const Words& command, const fs::path& output, const fs::path& errors) {
  const std::string program = find_program(command.front());
  std::vector<llvm::StringRef> words(command.begin(), command.end());

  std::optional<ScratchDirectory> scratch;
  std::string response_file;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(program, words)) {
    const auto first_option = llvm::find_if(words, [](auto word) { return word.starts_with("-"); });
    std::string text;
    llvm::raw_string_ostream out(text);
    for (const llvm::StringRef word : llvm::make_range(first_option, words.end())) {
      llvm::sys::printArg(out << '\n', word, /*Quote=*/true);
    }
    response_file = "@" + scratch.emplace().file("arguments");
    write_file(response_file.substr(1), text);
    words.erase(first_option, words.end());
    words.emplace_back(response_file);
  }

  std::array<std::optional<llvm::StringRef>, 3> redirects;
  if (!output.empty()) redirects[1] = output.native();
  if (!errors.empty()) redirects[2] = errors.native();
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(program, words, {}, redirects, 0, 0, &problem);
  if (status < 0) throw std::runtime_error(format("{} did not finish: {}", program, problem));
  if (status != 0) throw StepFailed{status};
}

fs::path find_program(const std::string& name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path || !llvm::sys::fs::can_execute(*path)) {
    throw std::runtime_error(
        format("there is no program '{}'. kilnc's first argument is the compiler, such as clang++.",
               name));
  }
  return *path;
}

std::string stamp_of(const fs::path& file) {
  return format("{} {} {}", fs::canonical(file).string(), fs::file_size(file),
                fs::last_write_time(file).time_since_epoch().count());
}

fs::path own_path() { return llvm::sys::fs::getMainExecutable("kilnc", nullptr); }

fs::path include_directory() {
  return (own_path().parent_path() / KILN_RELATIVE_INCLUDEDIR).lexically_normal();
}

fs::path library_directory() {
  return (own_path().parent_path() / KILN_RELATIVE_LIBDIR).lexically_normal();
}

ScratchDirectory::ScratchDirectory() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("kilnc", path)) {
    throw std::runtime_error("cannot make a temporary directory: " + error.message());
  }
  path_ = path.str().str();
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kiln::kilnc
