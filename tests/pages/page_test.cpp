// How programs wait and end in a page, with and without JSPI. They are in programs/cases.cpp.
#include <filesystem>
#include <string>

#include "kilnc/shell.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* program = KILN_BUILD_DIR "/browser/tests/pages/kiln_page_cases.js";

class Pages : public InShell {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(program)) GTEST_SKIP() << "kiln was not built with Emscripten";
  }

  Outcome browse(const std::string& name, const std::string& options = "",
                 const std::string& variables = "KILN_BACKEND=webgpu") const {
    return run(variables + R"( timeout 200 node "$SOURCE/scripts/lib/browser/run.mjs" )" + options +
               " '" + program + "' -- " + name);
  }
};

TEST_F(Pages, BlockInMainAndTakeTheirSettings) {
  EXPECT_THAT(browse("blocking"), FieldsAre(7, "on webgpu\nsum 100\n"));
  EXPECT_THAT(browse("blocking", "", "KILN_BACKEND=wasm KILN_LOG=launch"),
              FieldsAre(7, AllOf(HasSubstr("on wasm"), HasSubstr("kiln launch:"))));
}

TEST_F(Pages, NeverFallBackFromTheBackEndThatIsNamed) {
  EXPECT_THAT(
      browse("blocking", "", "KILN_BACKEND=cuda"),
      FieldsAre(1, HasSubstr("cuda back end is unavailable: it does not run in a browser")));
}

TEST_F(Pages, RefuseEachBlockingCallWithoutJspiAndLoseNothing) {
  EXPECT_THAT(
      browse("every_blocking_form", "--no-jspi"),
      FieldsAre(0, AllOf(Not(HasSubstr("went through")), HasSubstr("without JSPI"),
                         HasSubstr("create_accelerator_async()"), HasSubstr("synchronize_async()"),
                         HasSubstr("download_async()"), HasSubstr("kiln::run() would block"),
                         EndsWith("sum 100\nsum 500\n"))));
}

TEST_F(Pages, RefuseWithoutJspiToRunATaskWhoseResultIsNoStatus) {
  EXPECT_THAT(browse("result_is_no_status", "--no-jspi"),
              FieldsAre(1, HasSubstr("uncaught exception: kiln::run() would block")));
}

TEST_F(Pages, NeitherHangInAPollNorWriteToADroppedDownloadWithoutJspi) {
  EXPECT_THAT(browse("wrong_ways_to_wait", "--no-jspi"),
              FieldsAre(0, AllOf(HasSubstr("Polling an event in a loop would block"),
                                 HasSubstr("a download was cancelled"), EndsWith("sum 0\n"))));
}

TEST_F(Pages, BlockInTasksThatOutliveMain) {
  EXPECT_THAT(browse("dropped_task_blocks"), FieldsAre(3, "sum 6\n"));
}

TEST_F(Pages, LetCallbacksQueueWorkWhileMainWaits) {
  EXPECT_THAT(browse("callback_during_wait"),
              FieldsAre(0, ContainsRegex("refused: synchronize.*only in main.*\nsum 100\n")));
}

TEST_F(Pages, ShareADeviceAndBuffersWithPlainJavaScript) {
  EXPECT_THAT(run(R"(timeout 200 node "$SOURCE/scripts/lib/browser/run.mjs" --no-jspi \
                     "$BUILD/browser/tests/webgpu/kiln_webgpu_sharing_example.js")"),
              FieldsAre(0, "squares: 1 4 9 16 25 36\n"));
}

TEST_F(Pages, ReportAnAbort) { EXPECT_THAT(browse("abort"), FieldsAre(134, HasSubstr("Aborted"))); }

TEST_F(Pages, RunInFirefox) {
  EXPECT_THAT(browse("every_async_form", "--firefox --no-jspi"),
              FieldsAre(7, HasSubstr("sum 2216\n")));
  for (const char* variables : {"KILN_BACKEND=webgl", "KILN_BACKEND=wasm"}) {
    EXPECT_THAT(browse("every_async_form", "--firefox", variables),
                FieldsAre(7, HasSubstr("sum 2216\n")))
        << variables;
  }
}

TEST_F(Pages, AreIsolatedOnAStaticHostByTheInstalledServiceWorker) {
  EXPECT_THAT(run(R"(cmake --install "$BUILD/browser" --prefix prefix >/dev/null
      cp prefix/share/kiln/kiln-isolate.js "$SOURCE/tests/pages/programs/isolated.js" .
      cp "$BUILD"/browser/tests/pages/kiln_page_cases.* .
      export KILN_BACKEND=wasm KILN_LOG=devices
      timeout 200 node "$SOURCE/scripts/lib/browser/run.mjs" --no-isolation isolated.js -- blocking)"),
              FieldsAre(7, AllOf(HasSubstr("workers on shared memory"), HasSubstr("sum 100"))));
}

TEST_F(Pages, AreBuiltWithTheInstalledPackage) {
  EXPECT_THAT(run(R"(cmake --install "$BUILD" --prefix first >/dev/null
      cmake --install "$BUILD/browser" --prefix first >/dev/null; mv first prefix
      emcmake cmake -S . -B build -G Ninja -Dkiln_DIR="$PWD/prefix/lib/cmake/kiln" -DCMAKE_CXX_FLAGS=-O1
      cmake --build build
      KILN_BACKEND=webgpu node "$SOURCE/scripts/lib/browser/run.mjs" build/app.js)"),
              succeeds_with("webgpu 700 -3\n"));
}

/// The parameter is the runner's option.
class WithAndWithoutJspi : public Pages, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Pages, WithAndWithoutJspi, ::testing::Values("", "--no-jspi"),
                         [](const auto& test) { return test.index == 0 ? "with" : "without"; });

TEST_P(WithAndWithoutJspi, EveryAsyncFormWorks) {
  for (const char* variables : {"KILN_BACKEND=webgpu", "KILN_BACKEND=webgl", "KILN_BACKEND=wasm"}) {
    EXPECT_THAT(browse("every_async_form", GetParam(), variables), FieldsAre(7, "sum 2216\n"))
        << variables;
  }
}

TEST_P(WithAndWithoutJspi, WorkOutlivesItsAcceleratorAndMain) {
  EXPECT_THAT(browse("print_and_leave", GetParam()), FieldsAre(0, "from the kernel\n"));
  EXPECT_THAT(browse("dropped_task_awaits", GetParam()), FieldsAre(3, "from the kernel\n"));
}

TEST_P(WithAndWithoutJspi, VariablesOfMainLastUntilItsTaskEnds) {
  EXPECT_THAT(browse("variables_of_main", GetParam()), FieldsAre(4, "task\nglobal\n"));
}

TEST_P(WithAndWithoutJspi, ATaskCanEndTheProgram) {
  EXPECT_THAT(browse("throw_after_a_wait", GetParam()),
              FieldsAre(1, "uncaught exception: too late\n"));
  EXPECT_THAT(browse("exit_after_a_wait", GetParam()), FieldsAre(9, ""));
}

TEST_P(WithAndWithoutJspi, BusyTasksLeaveThePageItsTurns) {
  EXPECT_THAT(
      browse("share_the_thread", GetParam() + std::string(" --no-isolation"), "KILN_BACKEND=wasm"),
      FieldsAre(0, ""));
}

}  // namespace
}  // namespace kiln::testing
