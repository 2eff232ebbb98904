// A few short programs on each other platform. `scripts/test --all` runs the conformance suite
// there.
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

struct Platform {
  const char* option;
  const char* folder;
};

void PrintTo(const Platform& platform, std::ostream* out) { *out << platform.option; }

class OnPlatform : public InShell {
 protected:
  void need(const Platform& platform) {
    option_ = platform.option;
    if (run(format(R"(test -f "$BUILD/lib/kiln/{}/libkiln.a")", platform.folder)).status == 0)
      return;
    ASSERT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << "CI needs " << platform.folder;
    GTEST_SKIP() << "kiln has not been built for " << platform.folder;
  }

  /// The script has the functions `compile` and `start`.
  Outcome run_there(const std::string& script) const {
    return run(format(R"(source "$SOURCE/scripts/lib/setup.sh"; use_platform {0}; need_emulator {0}
        compile() {{ kilnc $CXX "${{platform_flags[@]}}" -O2 "$@"; }}
        start() {{ "${{emulator[@]}}" "$@" | tr -d '\r'; }}
        set -o pipefail
        {1})",
                      option_, script));
  }

 private:
  std::string option_;
};

constexpr Platform arm64{"arm64", "linux-arm64"};
constexpr Platform windows{"windows", "windows-x86_64"};

class OtherPlatforms : public OnPlatform, public ::testing::WithParamInterface<Platform> {
  void SetUp() override { need(GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(, OtherPlatforms, ::testing::Values(arm64, windows),
                         [](const auto& each) { return each.param.option; });

TEST_P(OtherPlatforms, RunKernelsOnObjectsOfTheHosts) {
  EXPECT_THAT(run_there(R"(compile mirrored.cpp -o app.exe
                           start ./app.exe; KILN_BACKEND=debug start ./app.exe)"),
              succeeds_with("12 -5 x\n12 -5 x\n"));
}

class Windows : public OnPlatform {
  void SetUp() override { need(windows); }
};

TEST_F(Windows, EndsTheProcessWhenHostCodeAborts) {
  EXPECT_THAT(run_there(R"(compile host_aborts.cpp -o app.exe
                           start ./app.exe 2>/dev/null || echo "status $?")"),
              succeeds_with("21\nstatus 3\n"));
}

TEST_F(Windows, RunsADllThatNeedsOnlyTheSystemsOwn) {
  ASSERT_THAT(run_there(R"(compile -shared -DSTEP=7 plugin.cpp -o plugin.dll
                           compile in_library.cpp plugin.dll -o app.exe; start ./app.exe)"),
              succeeds_with("alone 7\n"));
  EXPECT_THAT(
      run("x86_64-w64-mingw32-objdump -p plugin.dll | sed -n 's/.*DLL Name: //p' | sort -f"),
      ::testing::FieldsAre(0, "ADVAPI32.dll\nKERNEL32.dll\nmsvcrt.dll\n"));
}

}  // namespace
}  // namespace kiln::testing
