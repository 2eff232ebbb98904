// `kilnc --module`. tests/javascript runs what it builds.
#include <string>

#include "kilnc/shell.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Modules : public InShell {
 protected:
  /// Its output is that of kilnc, and then the module's types.
  Outcome build(const std::string& source, const std::string& others = "") const {
    write_file(folder / "module.cpp",
               "#include <kiln/export.hpp>\nusing namespace kiln;\n" + source);
    return run("kilnc --module $CXX module.cpp " + others + " -o module.js && cat module.d.ts");
  }
};

TEST_F(Modules, DescribeTheTypesOfLibraries) {
  write_file(folder / "defined.cpp", R"(#include <kiln/kernel.hpp>
      void elsewhere(kiln::Index1D i, kiln::View<int> named_there) { named_there[i] = 1; })");
  const Outcome outcome = build(R"(
      #include <Eigen/Core>
      #include <glm/glm.hpp>
      typedef struct { short low, high; } Span;
      namespace other { struct Span { union { int whole; float real; }; }; }
      void elsewhere(Index1D, View<int>);
      static void push(Index2D, View2D<glm::vec3> points, Eigen::Vector2f by, Span, other::Span) {
        points[{0, 0}].x += by.x();
      }
      KILN_EXPORT(push, elsewhere);)",
                                "defined.cpp -isystem /usr/include/eigen3 -O2 -g0");
  EXPECT_THAT(
      outcome.output,
      AllOf(HasSubstr("type $vec_3_float_0 = { x: number; y: number; z: number; };"),
            HasSubstr("type $Matrix_float_2_1_0_2_1 = readonly [number, number];"),
            HasSubstr("type $Span = { low: number; high: number; };"),
            HasSubstr("type $Span_2 = { whole: number; };"),
            HasSubstr("[extent: kiln.Extent<2>, points: kiln.View<typeof $vec_3_float_0, 2>, "
                      "by: $Matrix_float_2_1_0_2_1, parameter3: $Span, parameter4: $Span_2]"),
            HasSubstr("named_there: kiln.View<'i32', 1>")));
}

TEST_F(Modules, SayWhatCannotBeExported) {
  EXPECT_THAT(build("void unnamed(Index1D) {}"), fails_with("the module has no kernels"));
  EXPECT_THAT(build("template <class T> void k(Index1D) {} KILN_EXPORT(k<int>);"),
              fails_with("'k<int>' is none. For an instance of a template"));
  EXPECT_THAT(build(R"(namespace a { void k(Index1D) {} } namespace b { void k(Index1D) {} }
                       KILN_EXPORT(a::k, b::k);)"),
              fails_with("two kernels are exported as 'k'"));
  EXPECT_THAT(build("void k(Index1D, int& object) { object = 1; } KILN_EXPORT(k);"),
              fails_with("only a Mirror could give it"));
  EXPECT_THAT(build("int global; void k(Index1D) { global = 1; } KILN_EXPORT(k);"),
              fails_with("global"));
  EXPECT_FALSE(exists(folder / "module.js"));
}

TEST_F(Modules, SayHowToBuildThem) {
  ASSERT_THAT(build("void k(Index1D) {} KILN_EXPORT(k);"), succeeds_with("$k as k"));
  EXPECT_THAT(run("kilnc --module $CXX module.cpp -o module.wasm"),
              fails_with("must end in .js or .mjs"));
  EXPECT_THAT(run("kilnc $CXX -c module.cpp && kilnc --module $CXX module.o -o module.js"),
              fails_with("give kilnc --module where it compiles, too"));
}

TEST_F(Modules, AreBuiltByCMake) {
  write_file(folder / "module.cpp",
             "#include <kiln/export.hpp>\nvoid k(int, float scale) {} KILN_EXPORT(k);");
  write_file(folder / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(site CXX)
      find_package(kiln REQUIRED)
      kiln_add_module(filters module.cpp))");
  EXPECT_THAT(run(R"(cmake --install "$BUILD" --prefix prefix --component Unspecified
                     cmake -G Ninja -B out "-DCMAKE_PREFIX_PATH=$PWD/prefix" && cmake --build out
                     test -f out/filters.js && cat out/filters.d.ts)"),
              succeeds_with("[extent: kiln.Extent<1>, scale: number]"));
}

}  // namespace
}  // namespace kiln::testing
