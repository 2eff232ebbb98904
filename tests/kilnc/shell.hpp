// Runs commands as a user would, in a folder of the test's own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/files.hpp"

namespace kiln::testing {

struct Outcome {
  int status;
  std::string output;  ///< Both streams.
};

inline void PrintTo(const Outcome& outcome, std::ostream* out) {
  *out << "status " << outcome.status << ", output:\n" << outcome.output;
}

inline auto succeeds_with(const std::string& text) {
  return ::testing::FieldsAre(0, ::testing::HasSubstr(text));
}
inline auto fails_with(const std::string& text) {
  return ::testing::FieldsAre(::testing::Ne(0), ::testing::HasSubstr(text));
}

/// The folder starts as a copy of programs/, and has a space in its name. Commands find kilnc on
/// their PATH, the compiler as $CXX, kiln's trees as $SOURCE and $BUILD, and use the cpu back end.
class InShell : public ::testing::Test {
 protected:
  InShell() {
    std::string pattern = std::filesystem::temp_directory_path() / "kiln test XXXXXX";
    folder = mkdtemp(pattern.data());
    std::filesystem::copy(KILN_SOURCE_DIR "/tests/kilnc/programs", folder,
                          std::filesystem::copy_options::recursive);
  }
  ~InShell() override { std::filesystem::remove_all(folder); }

  Outcome run(const std::string& script) const {
    write_file(folder / "script", "export SOURCE='" KILN_SOURCE_DIR "' BUILD='" KILN_BUILD_DIR
                                  "' CXX='" KILN_COMPILER "' CC='" KILN_C_COMPILER
                                  "'\n"
                                  "export PATH=\"$BUILD/bin:$PATH\" KILN_CACHE_DIR=\"$PWD/cache\"\n"
                                  "export KILN_BACKEND=cpu KILN_CACHE=1\n" +
                                      script);
    const std::string command =
        "cd '" + folder.string() + "' && timeout 600 bash -e script >output 2>&1";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), read_file(folder / "output").value_or("")};
  }

  std::filesystem::path folder;
};

class InShellWithEmscripten : public InShell {
 protected:
  void SetUp() override {
    if (run(R"(command -v em++; test -f "$BUILD/lib/kiln/browser/libkiln.a")").status == 0) return;
    ASSERT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << "CI needs Emscripten";
    GTEST_SKIP() << "em++ is not on PATH, or kiln has not been built with it";
  }
};

}  // namespace kiln::testing
