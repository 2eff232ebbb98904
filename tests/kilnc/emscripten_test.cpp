// kilnc with em++. What its kernels compute is for the conformance tests, which run in browsers
// too.
#include "kilnc/broken_rules.hpp"
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using KilncEmscripten = InShellWithEmscripten;

TEST_F(KilncEmscripten, EachBrokenRuleIsAnErrorOnItsLine) {
  for (const char* flags : {"-O0", "-O2 -g"}) {
    SCOPED_TRACE(flags);
    expect_each_broken_rule(run(format("kilnc em++ -w {} rejected.cpp -o rejected", flags)),
                            folder);
  }
}

TEST_F(KilncEmscripten, BuildsAPageFromObjectsOfEachKind) {
  EXPECT_THAT(run(R"(export CCACHE_DIR="$PWD/ccache"
      kilnc emcc -O0 -g -c weight.c
      kilnc ccache em++ -O3 -c helper.cpp
      kilnc em++ -O1 -flto -c twin.cpp
      emar rcs libparts.a weight.o helper.o
      echo 'twin.o -L . -lparts' >list
      echo 'console.log("first");' >first.js
      kilnc em++ -O1 app.cpp @list --pre-js first.js -s ENVIRONMENT=web,worker -o app.js
      KILN_BACKEND=webgpu node "$SOURCE/scripts/lib/browser/run.mjs" app.js)"),
              succeeds_with("first\nwebgpu 700 -3\n"));
}

TEST_F(KilncEmscripten, RefusesOptionsThatCannotWork) {
  for (const char* option :
       {"-sASYNCIFY", "-sJSPI=1", "-sMEMORY64=1", "--target=wasm64", "-pthread",
        "-sNO_DISABLE_EXCEPTION_CATCHING", "-sSIDE_MODULE=2", "-sWASM=0"}) {
    EXPECT_THAT(run(format("kilnc em++ {} app.cpp", option)),
                fails_with(format("{} cannot be used with kiln: ", option)));
  }
  EXPECT_THAT(run("kilnc em++ -s ASYNCIFY=1 -c helper.cpp"), fails_with("Wasm exceptions"));
  EXPECT_THAT(run("kilnc em++ -sASYNCIFY -sASYNCIFY=0 -c helper.cpp"), succeeds_with(""));
}

TEST_F(KilncEmscripten, SaysWhenKilnHasNoBrowserBuild) {
  EXPECT_THAT(run(R"(mkdir bin; cp "$BUILD/bin/kilnc" bin; bin/kilnc em++ app.cpp)"),
              fails_with("cannot build for the browser, since"));
}

}  // namespace
}  // namespace kiln::testing
