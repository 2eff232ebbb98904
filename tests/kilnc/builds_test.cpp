// What other people's builds do: precompiled headers, modules, roundabout links, GCC and Meson.
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

constexpr const char* right_answer = "cpu 700 -3\n";
const std::string compile_helpers = "kilnc $CXX -c helper.cpp; kilnc $CC -c weight.c\n";

using Builds = InShell;

TEST_F(Builds, TellTwinKernelsApartAfterAPrecompiledHeader) {
  ASSERT_THAT(run(compile_helpers + R"(echo '#include <kiln/kiln.hpp>' >common.hpp
      kilnc $CXX -x c++-header common.hpp -o common.hpp.pch)"),
              succeeds_with(""));
  for (const char* option : {"-include-pch common.hpp.pch", "-include common.hpp",
                             "-Xclang -include-pch -Xclang common.hpp.pch"}) {
    EXPECT_THAT(
        run(format("kilnc $CXX -Werror {} app.cpp twin.cpp helper.o weight.o; ./a.out", option)),
        succeeds_with(right_answer))
        << option;
  }
}

TEST_F(Builds, FindKernelsInAModule) {
  write_file(folder / "physics.cxxm", R"(module;
      #include <kiln/kiln.hpp>
      export module physics;
      export template <class T> T last_of_four(T first) {
        kiln::Accelerator gpu = kiln::Context().create_accelerator();
        auto out = gpu.allocate<T>(4);
        gpu.launch(4, [first, out = out.view()](int i) { out[i] = first + i; });
        return out.download()[3];
      }
      export int hundred_and_three() { return last_of_four(100); })");
  write_file(folder / "user.cpp", R"(import physics;
      int main() { return hundred_and_three() != 103 || last_of_four(0.5f) != 3.5f; })");
  const std::string link = "\nkilnc $CXX -fmodule-file=physics=physics.pcm user.cpp $file; ./a.out";
  EXPECT_THAT(run("kilnc $CXX -c -fmodule-output=physics.pcm physics.cxxm; file=physics.o" + link),
              succeeds_with(""));
  EXPECT_THAT(run("kilnc $CXX --precompile physics.cxxm; file=physics.pcm" + link),
              succeeds_with(""));
}

TEST_F(Builds, FindObjectsThatReachTheLinkerIndirectly) {
  ASSERT_THAT(run(compile_helpers + "kilnc $CXX -c app.cpp twin.cpp"), succeeds_with(""));
  for (const char* link : {
           "kilnc $CXX -r app.o twin.o helper.cpp weight.o -o all.o; kilnc $CXX all.o",
           "ld.lld -r helper.o twin.o weight.o -o some.o; kilnc $CXX app.o some.o",
           "echo app.o twin.o helper.o weight.o >list; kilnc $CXX -Wl,-O1,@list",
           "echo 'INPUT(twin.o helper.o , weight.o)' >libscript.so; kilnc $CXX app.o -L. -lscript",
           "ar rc x.a twin.o helper.o weight.o; strip --strip-unneeded x.a; kilnc $CXX app.o x.a",
       }) {
    EXPECT_THAT(run(format("rm -f a.out; {}; ./a.out", link)), succeeds_with(right_answer)) << link;
  }
}

TEST_F(Builds, AreRefusedWhereALocalSymbolIsOutOfReach) {
  ASSERT_THAT(run("kilnc $CXX -c mirrored.cpp"), succeeds_with(""));
  EXPECT_THAT(run("strip --strip-unneeded mirrored.o -o bare.o; kilnc $CXX bare.o"),
              fails_with("in bare.o, which has been stripped"));
  EXPECT_THAT(run("echo 'INPUT(mirrored.o)' >script; kilnc $CXX script"),
              fails_with("in mirrored.o, which a linker script brings in"));
}

TEST_F(Builds, TakeAnOlderStandardForHelpersAlone) {
  EXPECT_THAT(run("kilnc $CXX -std=c++11 -c helper.cpp"), succeeds_with(""));
  EXPECT_THAT(
      run("kilnc $CXX -std=c++17 -c app.cpp"),
      ::testing::FieldsAre(1,
                           "kilnc: error: app.cpp is compiled with -std=c++17, and includes "
                           "kiln's headers, which need C++20. Use -std=c++20\n"));
  EXPECT_THAT(run("echo 'int x = y;' >wrong.cpp; kilnc $CXX -std=c++17 -c wrong.cpp"),
              fails_with("undeclared identifier 'y'"));
}

TEST_F(Builds, AreRefusedForAnotherPlatform) {
  EXPECT_THAT(run("kilnc $CXX --target=riscv64-linux-gnu -c app.cpp"),
              fails_with("kiln does not run on riscv64"));
}

TEST_F(Builds, OfGccsKeepItsOwnOptionsAndHaveOneOpenMp) {
  ASSERT_THAT(run(R"(cmake --install "$BUILD" --prefix prefix
      cmake -S openmp -B build -G Ninja -DCMAKE_CXX_COMPILER=g++ -DCMAKE_PREFIX_PATH="$PWD/prefix"
      cmake --build build)"),
              succeeds_with(""));
  EXPECT_THAT(run("OMP_NUM_THREADS=3 build/app"), succeeds_with("sum 36, 1 run time\n"));
  EXPECT_THAT(run("kilnc --clang=$CXX g++ -fno-such-thing -c helper.cpp"),
              fails_with("-fno-such-thing"));
  EXPECT_THAT(run("kilnc --clang=$CXX g++ -fsingle-precision-constant -c helper.cpp"),
              fails_with("would mean something else"));
}

TEST_F(Builds, WorkInMeson) {
  EXPECT_THAT(
      run(R"(CC="kilnc $CC" CXX="kilnc $CXX" meson setup build; ninja -C build; build/app)"),
      succeeds_with(right_answer));
}

}  // namespace
}  // namespace kiln::testing
