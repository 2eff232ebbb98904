#include "kilnc/broken_rules.hpp"
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::Not;

constexpr const char* right_answer = "cpu 700 -3\n";
const std::string compile_all =
    "kilnc $CXX -c app.cpp twin.cpp helper.cpp; kilnc $CC -c weight.c\n";

class WithFlags : public InShell, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, WithFlags,
                         ::testing::Values("-O0",
                                           "-O2 -g -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS",
                                           "-O1 -fsanitize=address,undefined"));

TEST_P(WithFlags, ResultsAreTheSame) {
  EXPECT_THAT(run(format(R"(kilnc $CXX {} -I"$SOURCE/tests" cases.cpp -o cases
                            ./cases; KILN_BACKEND=debug ./cases; KILN_CHECK=1 ./cases)",
                         GetParam())),
              succeeds_with("10 agree\n10 agree\n10 agree\n"));
}

TEST_P(WithFlags, EachBrokenRuleIsAnErrorOnItsLine) {
  expect_each_broken_rule(run(format("kilnc $CXX -w {} rejected.cpp -o rejected", GetParam())),
                          folder);
}

using Kilnc = InShell;

TEST_F(Kilnc, FindsHelpersWhereverTheLinkerDoes) {
  ASSERT_THAT(run(compile_all + "kilnc $CXX -w -c -Dmain=unused rejected.cpp"), succeeds_with(""));
  for (const char* link : {
           "kilnc $CXX app.o twin.o helper.o weight.o -o app",
           // The member that breaks the rules is not needed, so it is not part of the program.
           "ar rc liball.a weight.o rejected.o helper.o twin.o; kilnc $CXX app.o -L . -lall -o app",
           "ar rcT thin.a *[^d].o; kilnc $CXX -Wl,--whole-archive thin.a -Wl,--no-whole-archive "
           "-oapp",
           "echo 'app.o \"twin.o\" helper.o weight.o' >list; kilnc $CXX -fuse-ld=lld @list -o app",
           "kilnc $CXX -shared -fPIC twin.cpp -o twin.so; kilnc $CXX app.o helper.o weight.o "
           "./twin.so -o app",
           "kilnc $CXX -flto -O2 -fuse-ld=lld app.o twin.cpp helper.cpp weight.o -o app",
       }) {
    EXPECT_THAT(run(format("rm -f app; {}; ./app", link)), succeeds_with(right_answer)) << link;
  }
}

TEST_F(Kilnc, SaysWhichStepWasLeftOut) {
  ASSERT_THAT(run(compile_all), succeeds_with(""));
  EXPECT_THAT(run(R"($CXX app.o twin.o helper.o weight.o "$BUILD/lib/libkiln.a" -o app
                    KILN_BACKEND= ./app)"),
              fails_with("kilnc"));
  EXPECT_THAT(run("$CC -c weight.c -o plain.o; kilnc $CXX app.o twin.o helper.o plain.o"),
              fails_with("calls 'weight', whose source kilnc has not seen"));
  EXPECT_THAT(run(R"($CXX -std=c++20 -I"$SOURCE/include" -c twin.cpp; kilnc $CXX *[^n].o twin.o)"),
              fails_with("twin.o launches kernels, but was not compiled with kilnc"));
}

TEST_F(Kilnc, RefusesCompilersThatItCannotRead) {
  EXPECT_THAT(run("kilnc g++ -c helper.cpp"), fails_with("'g++' is not Clang"));
  EXPECT_THAT(run("printf '#!/bin/sh\\necho clang version 99.1.0' >new; chmod +x new; kilnc ./new "
                  "-c helper.cpp"),
              fails_with("is Clang 99, which is newer than kilnc's LLVM"));
  EXPECT_THAT(run("kilnc no-such-compiler helper.cpp"),
              fails_with("no program 'no-such-compiler'"));
  EXPECT_THAT(run("kilnc $CXX -fno-rtti -c twin.cpp"), fails_with("without -fno-rtti"));
  EXPECT_THAT(run("kilnc"), fails_with("usage: kilnc "));
}

TEST_F(Kilnc, BuildsTheSameBytesWhateverTheCacheHolds) {
  EXPECT_THAT(run(compile_all + R"(link() { kilnc $CXX app.o twin.o helper.o weight.o -o "$1"; }
      link cold; link warm; cmp cold warm
      for entry in cache/kilnc/*; do echo damage >>"$entry"; done
      link mended; cmp cold mended
      KILN_CACHE_DIR=/dev/null link uncached; cmp cold uncached
      cp app.o first.o; kilnc $CXX -c app.cpp; cmp app.o first.o
      sed -i s/100/200/ helper.cpp; kilnc $CXX -c helper.cpp; link changed; ./changed)"),
              succeeds_with("cpu 1400 -3\n"));
}

TEST_F(Kilnc, MakesProgramsThatNeedNoDriverAndStopInADebugger) {
  ASSERT_THAT(
      run("kilnc $CC -c weight.c; kilnc $CXX -g app.cpp twin.cpp helper.cpp weight.o -o app"),
      succeeds_with(""));
  EXPECT_THAT(run("ldd app").output, Not(::testing::ContainsRegex("LLVM|cuda|OpenCL|fmt")));
  EXPECT_THAT(run("KILN_BACKEND= KILN_CPU_MODULE=/absent CUDA_VISIBLE_DEVICES= "
                  "OCL_ICD_VENDORS=/absent KILN_WGPU_LIBRARY=/absent "
                  "__EGL_VENDOR_LIBRARY_FILENAMES=/absent ./app"),
              succeeds_with("cpu 700 -3\n"));
  EXPECT_THAT(
      run("KILN_BACKEND=debug gdb -batch -ex 'break helper if n == 2' -ex run -ex bt ./app"),
      succeeds_with("helper (n=2) at helper.cpp:"));
}

TEST_F(Kilnc, TakesThePortableVersionOfAFunctionAndStrictFloats) {
  EXPECT_THAT(run("kilnc $CXX -ffp-model=strict gnu_symbols.cpp -o app; ./app"),
              succeeds_with("1215\n"));
}

TEST_F(Kilnc, RefusesWhatOnlyTheLoaderKnows) {
  EXPECT_THAT(run("kilnc $CXX -DASKS_FOR_WEAK gnu_symbols.cpp -o app"),
              fails_with("weak symbol 'absent'"));
  EXPECT_THAT(run("kilnc $CXX -DCALLS_IFUNC gnu_symbols.cpp -o app"), fails_with("calls 'chosen"));
}

TEST_F(Kilnc, MakesProgramsThatCompileInAnyLocaleAndAsTheyEnd) {
  EXPECT_THAT(run(R"(kilnc $CXX whole_process.cpp -o app; localedef -i de_DE -f ISO-8859-1 ./de_DE
                     in_german() { env LOCPATH="$PWD" LC_ALL=de_DE KILN_CACHE=0 "$@"; }
                     in_german ./app and-after-main
                     for name in opencl webgl; do in_german KILN_BACKEND=$name ./app; done)"),
              succeeds_with("312,4\n-520,7\n312,4\n312,4\n"));
}

TEST_F(Kilnc, KeepsEachOfVeryManyChecks) {
  ASSERT_THAT(run(R"sh(seq -f 'out[i + %g] = i;' 1200 >steps
      sed -i 's/out\[i\] = -i;/\n#include "steps"\n/; s/allocate<int>(4)/allocate<int>(1200)/' twin.cpp
      kilnc $CC -c weight.c; kilnc $CXX app.cpp twin.cpp helper.cpp weight.o -o app)sh"),
              succeeds_with(""));
  EXPECT_THAT(run("KILN_CHECK=1 ./app"), fails_with("index 1200 "));
}

TEST_F(Kilnc, RefusesAKernelThatInliningWouldMakeEndless) {
  write_file(folder / "endless.cpp", R"(#include <kiln/kiln.hpp>
      template <int depth> void meet() {
        if constexpr (depth == 0) kiln::group::barrier(); else meet<depth - 1>(), meet<depth - 1>();
      }
      int main() { kiln::Context().create_accelerator().launch<meet<40>>(kiln::Groups{}); })");
  EXPECT_THAT(run("kilnc $CXX endless.cpp"),
              fails_with("endless.cpp:3: error: kernel 'meet' has more than 10000000 operations"));
}

TEST_F(Kilnc, ReadsAnOlderClang) {
  if (run("command -v clang++-19").status != 0) {
    ASSERT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << "CI needs Clang 19";
    GTEST_SKIP() << "clang++-19 is not on PATH";
  }
  EXPECT_THAT(run(R"(kilnc clang++-19 -O2 -g -I"$SOURCE/tests" cases.cpp -o cases
                     ./cases; KILN_BACKEND=debug ./cases)"),
              succeeds_with("10 agree\n10 agree\n"));
  EXPECT_THAT(
      run(compile_all + "kilnc clang++-19 app.o twin.cpp helper.cpp weight.o -o app; ./app"),
      succeeds_with(right_answer));
}

TEST_F(Kilnc, KeepsSharedArraysFromAnotherFileApartOnDebugOrRefusesThem) {
  ASSERT_THAT(run(R"(for part in 1 2 3; do kilnc $CXX -O2 -DPART=$part -c tiles.cpp -o $part.o; done
                     kilnc $CXX 1.o 2.o 3.o -o app)"),
              succeeds_with(""));
  EXPECT_THAT(run("./app"), succeeds_with("3\n3\n"));
  EXPECT_THAT(
      run("KILN_BACKEND=debug ./app"),
      succeeds_with(
          "3\nkernel 'count_up' gets a shared array from another file through 'forward_tile'"));
}

TEST_F(Kilnc, LetsSharedLibrariesLaunchAndShareBuffers) {
  ASSERT_THAT(run(R"(kilnc $CXX -shared -fPIC -fvisibility=hidden -DSTEP=1 plugin.cpp -o one.so
      kilnc $CXX -shared -fPIC -DSTEP=10 plugin.cpp -o ten.so
      kilnc $CXX -c loader.cpp; kilnc $CXX loader.o -o apart; kilnc $CXX loader.o -rdynamic -o joined)"),
              succeeds_with(""));
  for (const char* backend : {"cpu", "debug"}) {
    EXPECT_THAT(run(format("KILN_BACKEND={} ./joined ./one.so ./ten.so", backend)),
                succeeds_with("alone 1\nalone 10\nshared 11\n"));
    EXPECT_THAT(run(format("KILN_BACKEND={} ./apart ./one.so ./ten.so", backend)),
                fails_with("alone 1\nalone 10\ncannot launch 'lambda at plugin.cpp:5': a view "
                           "refers to a buffer that another copy of kiln"));
  }
}

}  // namespace
}  // namespace kiln::testing
