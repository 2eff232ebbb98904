#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::Not;

const std::string both_kernels = "scale\n   2  rotate\n";

class Inspect : public InShell {
 protected:
  void SetUp() override {
    ASSERT_THAT(run("kilnc $CXX -fPIC -c two_kernels.cpp -o two.o"), succeeds_with(""));
  }

  Outcome inspect(const std::string& words) const { return run("kilnc inspect " + words); }
};

TEST_F(Inspect, FindsTheSameKernelsInEachKindOfFile) {
  ASSERT_THAT(
      run("kilnc $CXX -s two.o -o app; kilnc $CXX -shared two.o -o two.so; ar rc two.a two.o"),
      succeeds_with(""));
  const Outcome from_object = inspect("two.o --kernel scale --backend cuda");
  for (const std::string file : {"two.o", "app", "two.so", "two.a"}) {
    EXPECT_THAT(inspect(file), succeeds_with(both_kernels)) << file;
    EXPECT_THAT(inspect(file + " --kernel=1 --backend cuda"), FieldsAre(0, from_object.output))
        << file;
  }
}

TEST_F(Inspect, TellsInstancesOfATemplateApartByTheirTypes) {
  ASSERT_THAT(run("kilnc $CXX -c instances.cpp"), succeeds_with(""));
  EXPECT_THAT(inspect("instances.o"),
              AllOf(succeeds_with("twice<int>"), succeeds_with("twice<float>")));
  EXPECT_THAT(inspect("instances.o --kernel 'twice<float>'"), succeeds_with("f32"));
}

TEST_F(Inspect, ShowsTilesOnTheBestUnitOfEachGpu) {
  ASSERT_THAT(run("kilnc $CXX -c matrix_tiles.cpp"), succeeds_with(""));
  const auto ptx_for = [&](const std::string& architecture) {
    return inspect("matrix_tiles.o --kernel square --group 128 --backend cuda --arch " +
                   architecture);
  };
  EXPECT_THAT(ptx_for("sm_75"), AllOf(succeeds_with("fma.rn.f32"), Not(succeeds_with("mma"))));
  EXPECT_THAT(ptx_for("sm_80"), AllOf(succeeds_with("mma.sync"), succeeds_with("cp.async")));
  EXPECT_THAT(ptx_for("sm_90"), AllOf(succeeds_with("wgmma"), succeeds_with(".target sm_90a")));
  EXPECT_THAT(ptx_for("sm_120"), AllOf(succeeds_with("mma.sync"), Not(succeeds_with("sm_90a"))));
}

TEST_F(Inspect, ShowsEachLanguageAndEachStep) {
  for (const auto& [options, text] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "fmul"},
           {"--checked", "trap"},
           {"--backend cuda", ".target sm_90"},
           {"--backend cuda --arch sm_75", ".target sm_75"},
           {"--backend opencl", "kernel void kiln_scale"},
           {"--backend webgpu", "@compute"},
           {"--backend webgl", "#version 300 es"},
           {"--backend wasm", "(module"},
           {"--backend cpu", "attributes #0"},
           {"--backend webgpu --passes", "lower_to_words took "},
           {"--backend webgpu --after lower_to_words", "= word "},
           {"--backend cuda --after all", "// lower_traps took "},
       }) {
    EXPECT_THAT(inspect(format("two.o --kernel sca {}", options)), succeeds_with(text)) << options;
  }
  EXPECT_THAT(inspect("two.o --kernel scale --backend webgpu --after lower_traps"),
              AllOf(succeeds_with("launch_index"), Not(succeeds_with("= word "))));
  EXPECT_THAT(inspect("two.o --kernel rotate --backend cuda --group 16,4"),
              succeeds_with(".reqntid 16, 4, 1"));
}

TEST_F(Inspect, SaysWhatIsWrong) {
  ASSERT_THAT(run("$CC -c weight.c; head -c 300 two.o >cut.o"), succeeds_with(""));
  for (const auto& [words, text] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "name a file"},
           {"absent", "cannot read 'absent'"},
           {".", "cannot read '.'"},
           {"two_kernels.cpp", "Build it with kilnc first"},
           {"weight.o", "no kernel is launched in weight.o"},
           {"cut.o", "cut.o"},
           {"/bin/sh", "has no kernels"},
           {"two.o --backend cuda", "pick one of these"},
           {"two.o --kernel blur", "no kernel matches 'blur'"},
           {"two.o --kernel", "--kernel needs a value"},
           {"two.o --colour", "no option --colour"},
           {"two.o --kernel 1 --backend metal", "one of cuda, opencl"},
           {"two.o --kernel 1 --backend debug", "debug generates no code"},
           {"two.o --kernel 1 --passes", "need --backend"},
           {"two.o --kernel 1 --backend cuda --after lower_to_words", "These did: "},
           {"two.o --kernel 1 --backend cuda --arch sm_50", "sm_70 or later"},
           {"two.o --kernel 2 --backend cuda --group 64,64", "1 to 1024 threads"},
           {"two.o --kernel 2 --backend webgl", "which webgl lacks"},
       }) {
    EXPECT_THAT(inspect(words), fails_with(text)) << words;
  }
}

using InspectEmscripten = InShellWithEmscripten;

TEST_F(InspectEmscripten, ReadsAPageAndItsObjects) {
  ASSERT_THAT(run("kilnc em++ -c two_kernels.cpp -o two.o; kilnc em++ -O1 two.o -o two.html"),
              succeeds_with(""));
  for (const std::string file : {"two.o", "two.wasm", "two.html"}) {
    EXPECT_THAT(run("kilnc inspect " + file), succeeds_with(both_kernels)) << file;
  }
  EXPECT_THAT(run("kilnc inspect two.js --kernel rotate --backend webgpu"),
              succeeds_with("workgroupBarrier"));
  EXPECT_THAT(run("kilnc inspect two.js --kernel rotate --backend cuda"),
              fails_with("built for a page"));
}

}  // namespace
}  // namespace kiln::testing
