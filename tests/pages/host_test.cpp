// Programs in WebKit and Node.js, after bundlers, and with settings from each place.
#include <cstdlib>
#include <filesystem>
#include <string>

#include "kilnc/shell.hpp"
#include "support/files.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// The folder has a copy of the program of programs/cases.cpp, as app.js.
class Hosts : public InShellWithEmscripten {
 protected:
  void SetUp() override {
    InShellWithEmscripten::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    const std::filesystem::path built = KILN_BUILD_DIR "/browser/tests/pages";
    std::filesystem::copy(built / "kiln_page_cases.js", folder / "app.js");
    for (const auto& file : std::filesystem::directory_iterator(built)) {
      if (file.path().extension() == ".wasm") std::filesystem::copy(file, folder);
    }
  }

  /// Has app.js start with that code.
  void prepend(const std::string& code) const {
    write_file(folder / "app.js", code + "\n" + read_file(folder / "app.js").value_or(""));
  }

  /// With no back end chosen, and with the commands `browse` and `in_node`.
  Outcome host(const std::string& script) const {
    return run(R"(unset KILN_BACKEND
        browse() { timeout 200 node "$SOURCE/scripts/lib/browser/run.mjs" "$@"; }
        in_node() { timeout 200 "$SOURCE/scripts/lib/browser/node.sh" "$@"; }
        )" + script);
  }
};

/// Of the case every_async_form.
auto gives_its_sum_with(const std::string& text = "") {
  return FieldsAre(7, AllOf(HasSubstr("sum 2216\n"), HasSubstr(text)));
}

TEST_F(Hosts, WebKitRunsEachOfItsBackEndsAndFindsOneItself) {
  for (const std::string backend : {"wasm", "webgl", ""}) {
    EXPECT_THAT(host("KILN_LOG=devices KILN_BACKEND=" + backend +
                     " browse --webkit app.js -- every_async_form"),
                gives_its_sum_with("opened " + backend));
  }
}

TEST_F(Hosts, WebKitCatchesWhatAnIndirectCallThrows) {
  for (const std::string flags : {"-O2", "-O0 -g -sSINGLE_FILE"}) {
    EXPECT_THAT(host("kilnc em++ " + flags + R"( "$SOURCE/tests/pages/programs/catches.cpp" -o c.js
                     browse --webkit c.js)"),
                FieldsAre(0, "caught 7\nreturned\ndestroyed\npassed on\npassed on\n"))
        << flags;
  }
}

TEST_F(Hosts, WasmNeedsNoSynchronousCompilerOnThePagesThread) {
  prepend(
      "for (const name of ['validate', 'Module']) "
      "WebAssembly[name] = function () { process.exit(99); };");
  EXPECT_THAT(host("KILN_BACKEND=wasm node app.js every_async_form"), gives_its_sum_with());
}

TEST_F(Hosts, APageNeedsOnlyTheCompilerOfItsBackEnd) {
  const std::string start = "browse app.js -- every_async_form";
  EXPECT_THAT(host("rm *.for-web*.wasm; KILN_BACKEND=wasm " + start), gives_its_sum_with());
  EXPECT_THAT(host("KILN_BACKEND=webgl " + start),
              fails_with("the compiler for webgl did not load: 404"));
}

TEST_F(Hosts, ACompilerOfAnotherBuildIsRefused) {
  const Outcome outcome =
      host(R"(identity=$(grep -Eo '[0-9a-f]{64}' "$BUILD/src/compiler_identity.cpp")
      LC_ALL=C sed -i "s/$identity/${identity//?/0}/" kiln_page_cases.for-wasm.wasm
      KILN_BACKEND=wasm node app.js every_async_form)");
  EXPECT_THAT(outcome, fails_with("its compiler is from another build of kiln"));
}

TEST_F(Hosts, ALaunchThatCanBlockLeavesCompilingToAWorker) {
  prepend("WebAssembly.Instance = function () { process.exit(99); };");
  EXPECT_THAT(host("KILN_BACKEND=wasm in_node app.js blocking"),
              FieldsAre(7, HasSubstr("on wasm\nsum 100\n")));
}

TEST_F(Hosts, KernelsCompileWhereWorkersAreForbidden) {
  prepend("Worker = function () { throw new Error('forbidden'); };");
  EXPECT_THAT(host("KILN_BACKEND=webgl browse app.js -- blocking"),
              FieldsAre(7, "on webgl\nsum 100\n"));
}

TEST_F(Hosts, CodeIsKeptBetweenVisits) {
  // The first visit ends in a reload.
  prepend(R"(if (!sessionStorage.again) {
        sessionStorage.again = 1;
        Module.printErr = () => {};
        Module.onExit = () => setTimeout(() => location.reload(), 500);
      })");
  const std::string visit = " KILN_BACKEND=wasm KILN_LOG=compile browse app.js -- every_async_form";
  EXPECT_THAT(host(visit),
              AllOf(gives_its_sum_with("from the cache"), Not(gives_its_sum_with("from IR"))));
  EXPECT_THAT(host("KILN_CACHE=0" + visit), Not(gives_its_sum_with("from the cache")));
}

TEST_F(Hosts, WasmSurvivesABundler) {
  for (const std::string flags : {"--keep-names --minify", "--target=es2017"}) {
    EXPECT_THAT(host(R"("$SOURCE/node_modules/.bin/esbuild" app.js --outfile=out.js )" + flags +
                     "\nKILN_BACKEND=wasm browse out.js -- every_async_form"),
                gives_its_sum_with())
        << flags;
  }
}

TEST_F(Hosts, EachBackEndSurvivesClosure) {
  ASSERT_THAT(host(R"(kilnc em++ -O1 --closure 1 -o small.js \
      "$BUILD/browser/tests/pages/CMakeFiles/kiln_page_cases.dir/programs/cases.cpp.o")"),
              succeeds_with(""));
  for (const std::string backend : {"webgpu", "webgl", "wasm"}) {
    EXPECT_THAT(
        host("KILN_LOG=devices KILN_BACKEND=" + backend + " browse small.js -- every_async_form"),
        gives_its_sum_with("opened " + backend));
  }
}

TEST_F(Hosts, APageIgnoresItsUrlUnlessItAllowsThat) {
  prepend(R"(history.replaceState(null, '', '?kiln_backend=cuda&other=1');
      if (Module.kilnSettings.KILN_LOG) Module.kilnSettings = new URLSearchParams(location.search);)");
  EXPECT_THAT(host("KILN_BACKEND=wasm browse app.js -- blocking"),
              FieldsAre(7, "on wasm\nsum 100\n"));
  EXPECT_THAT(host("KILN_LOG=0 browse app.js -- blocking"),
              FieldsAre(1, HasSubstr("cuda back end is unavailable")));
}

TEST_F(Hosts, SettingsOverrideNodesEnvironment) {
  prepend("var Module = {kilnSettings: {kiln_backend: 'wasm', KILN_CHECK: true, other: 1}};");
  EXPECT_THAT(
      host("KILN_BACKEND=cuda KILN_CHECK=wrong KILN_LOG=devices node app.js every_async_form"),
      gives_its_sum_with("opened wasm"));
}

TEST_F(Hosts, NodeEndsWhileAnIdleAcceleratorLives) {
  EXPECT_THAT(host("KILN_BACKEND=wasm timeout 100 node app.js leak_an_accelerator"),
              FieldsAre(0, "sum 100\n"));
}

TEST_F(Hosts, NodeReportsAWorkerThatDies) {
  prepend(
      "process.on('worker', (worker) => Object.getPrototypeOf(worker).terminate.call(worker));");
  EXPECT_THAT(host("KILN_BACKEND=wasm node app.js every_async_form"),
              FieldsAre(1, HasSubstr("a worker failed: it died")));
}

TEST_F(Hosts, NodeSaysHowToGetWebGpu) {
  EXPECT_THAT(host("KILN_BACKEND=webgpu NODE_PATH= node app.js every_async_form"),
              FieldsAre(1, HasSubstr("Run `npm install webgpu`")));
}

TEST_F(Hosts, AHookReplacesTheSearchForWebGpu) {
  prepend("var Module = {kilnFindGpu: async () => ({requestAdapter: async () => null})};");
  EXPECT_THAT(host("KILN_BACKEND=webgpu node app.js every_async_form"),
              FieldsAre(1, AllOf(HasSubstr("offers no adapter"), Not(HasSubstr("npm")))));
}

class HostsWithJspi : public Hosts {
 protected:
  void SetUp() override {
    Hosts::SetUp();
    if (IsSkipped() || HasFatalFailure() || std::getenv("NODE_WITH_JSPI") != nullptr) return;
    ASSERT_EQ(run(R"(test "${CI:-}" != true)").status, 0) << "CI needs Node.js 24";
    GTEST_SKIP() << "NODE_WITH_JSPI does not name a Node.js 24, as it does in scripts/test";
  }
};

TEST_F(HostsWithJspi, NodeBlocksForThreadsOnSharedMemory) {
  EXPECT_THAT(
      host("KILN_BACKEND=wasm KILN_WASM_WORKERS=3 KILN_LOG=devices in_node app.js blocking"),
      FieldsAre(7, AllOf(HasSubstr("3 threads"), HasSubstr("workers on shared memory"),
                         HasSubstr("sum 100\n"))));
}

TEST_F(HostsWithJspi, NodeRunsWebGpu) {
  if (std::getenv("KILN_LATER_MESA") == nullptr) {
    GTEST_SKIP() << "KILN_LATER_MESA does not name a Vulkan driver, as it does in scripts/test";
  }
  EXPECT_THAT(
      host("VK_ADD_DRIVER_FILES=$KILN_LATER_MESA KILN_BACKEND=webgpu in_node app.js blocking"),
      FieldsAre(7, HasSubstr("on webgpu\nsum 100\n")));
}

}  // namespace
}  // namespace kiln::testing
