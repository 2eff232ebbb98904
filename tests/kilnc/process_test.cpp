// Programs that exit, fork, unload or fill their memory while they use kiln.
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

using Process = InShell;

TEST_F(Process, MayExitForkOrFillItsMemoryWithWorkQueued) {
  ASSERT_THAT(run("kilnc $CXX lifetimes.cpp -o app"), succeeds_with(""));
  for (const std::string backend : {"cpu", "opencl", "webgpu", "webgl"}) {
    SCOPED_TRACE(backend);
    // A driver's compiler is then still at work when main returns.
    const auto outcome = [&](const char* way) {
      return run(
          format("KILN_BACKEND={} POCL_KERNEL_CACHE=0 MESA_SHADER_CACHE_DISABLE=true "
                 "timeout 100 ./app {}",
                 backend, way));
    };
    const Outcome plain = outcome("return");
    if (plain.output.find("is unavailable") != std::string::npos) {
      EXPECT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << plain.output;
      continue;
    }
    const bool is_host = backend == "cpu";
    EXPECT_THAT(plain, FieldsAre(0, ""));
    EXPECT_THAT(outcome("thread"), FieldsAre(0, ""));
    EXPECT_THAT(outcome("fault"),
                FieldsAre(0, MatchesRegex("kiln: nothing waited[^\n]*fill[^\n]*\n")));
    EXPECT_THAT(outcome("destructor"), succeeds_with(is_host ? "3\n" : "the program is exiting"));
    EXPECT_THAT(outcome("fork"),
                FieldsAre(0, MatchesRegex(is_host ? "1\n2\n3\n4\n"
                                                  : "1\nrefused: [^\n]*forked[^\n]*\n3\n4\n")));
    // A limit on addresses does not reach the memory of a real GPU.
    EXPECT_THAT(outcome("memory"), FieldsAre(0, ContainsRegex("^1\n(full\n)?2\n$")));
  }
}

TEST_F(Process, MayUnloadALibraryThatHasUsedKiln) {
  EXPECT_THAT(
      run(R"(kilnc $CXX -shared -fPIC -DSTEP=1 plugin.cpp -o one.so; $CXX unloader.cpp -o app
                     ./app ./one.so; KILN_BACKEND=debug ./app ./one.so)"),
      FieldsAre(0, MatchesRegex("(1 went\n){6}")));
}

TEST_F(Process, KnowsADriverByWhatItDoesAndNotByItsName) {
  ASSERT_THAT(run("kilnc $CXX long_loop.cpp -o app"), succeeds_with(""));
  // The second run has the verdict from the disk.
  const Outcome outcome = run(R"(export KILN_BACKEND=webgl KILN_CACHE=1 KILN_CACHE_DIR=verdicts
                                 export force_gl_renderer='Fast GPU 9000'; ./app; ./app)");
  if (outcome.output.find("is unavailable") != std::string::npos) {
    ASSERT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << outcome.output;
    GTEST_SKIP() << "there is no OpenGL ES";
  }
  const auto twice = MatchesRegex("(ATTENTION[^\n]*\n|right\n|fault in software\n){2,}");
  EXPECT_THAT(outcome, FieldsAre(0, twice));
}

TEST_F(Process, IsRefusedWhatWouldCrashIt) {
  EXPECT_THAT(run("kilnc $CXX -c plain.cpp; kilnc $CXX -static plain.o"),
              AllOf(fails_with("-static cannot be used"), fails_with("dlopen")));
  for (const char* flag : {"_GLIBCXX_DEBUG", "_GLIBCXX_USE_CXX11_ABI=0"}) {
    EXPECT_THAT(
        run(format("echo '#include <kiln/device.hpp>' >use.cpp; kilnc $CXX -D{} -c use.cpp", flag)),
        FieldsAre(1, HasSubstr(format("error: \"{} changes the layout", flag))));
  }
}

}  // namespace
}  // namespace kiln::testing
