// The ways that a project gets kiln: installed, from a package, or fetched into its own build.
#include "kilnc/shell.hpp"

namespace kiln::testing {
namespace {

constexpr const char* right_answer = "cpu 700 -3\n";

const std::string run_page = R"(
    KILN_BACKEND=wasm node "$SOURCE/scripts/lib/browser/run.mjs" page/app.js)";

/// A repository of the tree as it is now, and the options that fetch it. With the checkout's own
/// options, the fetched kiln comes from ccache. It stores nothing there, since ccache would leave
/// this folder, which has a space in its name, among the dependencies of the checkout's objects.
const std::string commit_tree = R"sh(
    mkdir origin; cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,NOTICES.md,README.md,cmake,docs,include,src,tools} origin
    git -C origin init -q -b main; git -C origin add .
    git -C origin -c user.name=test -c user.email=test@localhost commit -qm tree
    own() { sed -n "s/^$1:[A-Z]*=/-D$1=/p" "$BUILD/CMakeCache.txt"; }
    export CCACHE_BASEDIR="$PWD/kiln" CCACHE_READONLY=1 KILN_CACHE=0
    fetch=(-G Ninja "-DKILN_URL=$PWD/origin" $(own CMAKE_CXX_COMPILER_LAUNCHER)
           "-DKILN_CMAKE_ARGS=$(own KILN_WARNINGS_AS_ERRORS)"))sh";

using Packages = InShell;

TEST_F(Packages, AnInstallationMovesAndServesMakeAndAProjectOfGccs) {
  ASSERT_THAT(run(R"(cmake --install "$BUILD" --prefix first; mv first prefix)"),
              succeeds_with(""));
  EXPECT_THAT(run(R"(CC=gcc CXX=g++ cmake -S . -B build -G 'Unix Makefiles' \
        -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON \
        -DCMAKE_CXX_FLAGS='-Werror -Wlogical-op'
      cmake --build build; build/app)"),
              succeeds_with(right_answer));
  EXPECT_THAT(run("PKG_CONFIG_PATH=prefix/lib/pkgconfig make -f by_hand.mk; ./app"),
              succeeds_with(right_answer));
}

using PackagesWithBrowser = InShellWithEmscripten;

TEST_F(PackagesWithBrowser, TheArchiveAndTheDebHoldTheSameAndBuildForBoth) {
  ASSERT_THAT(run(R"(cpack --config "$BUILD/CPackConfig.cmake" -B packed
      dpkg-deb --extract packed/kiln_*.deb root
      mkdir prefix; tar -xf packed/kiln-*.tar.gz -C prefix --strip-components=1
      diff -r prefix root/usr; test ! -e prefix/lib/libwgpu_native.so)"),
              succeeds_with(""));
  EXPECT_THAT(run(R"(cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root/usr"
      cmake --build build; build/app)"),
              succeeds_with(right_answer));
  EXPECT_THAT(run(R"(emcmake cmake -S . -B page -G Ninja -Dkiln_DIR="$PWD/prefix/lib/cmake/kiln"
      cmake --build page)" +
                  run_page),
              succeeds_with("wasm 700 -3\n"));
}

TEST_F(PackagesWithBrowser, AProjectFetchesKilnAndBuildsForBoth) {
  EXPECT_THAT(run(commit_tree + R"(
      cmake -S . -B build "${fetch[@]}"; cmake --build build; build/app >answer
      emcmake cmake -S . -B page "${fetch[@]}" -DFETCHCONTENT_SOURCE_DIR_KILN="$PWD/kiln"
      cmake --build page; cat answer)" +
                  run_page),
              succeeds_with("cpu 700 -3\nwasm 700 -3\n"));
}

}  // namespace
}  // namespace kiln::testing
