// Starts programs on several ranks of this machine, as a user would.
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "kilnc/shell.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Ne;
using Backends = std::vector<Backend>;

#if defined(KILN_MPIRUN)
constexpr std::string_view mpirun_path = KILN_MPIRUN;
#else
constexpr std::string_view mpirun_path;
#endif

constexpr int timed_out = 124;
const std::string ranks_program = R"("$BUILD/tests/mpi/kiln_mpi_ranks")";

class Mpi : public InShell {
 protected:
  void SetUp() override {
    if (!mpirun_path.empty()) return;
    if (environment("CI") == "true") FAIL() << "kiln was built without MPI";
    GTEST_SKIP() << "kiln was built without MPI";
  }

  /// Starts a rank on each back end, or with none, the program alone. Ranks talk through shared
  /// memory, and Open MPI's own processes over the loopback interface.
  Outcome start(const Backends& backends, const std::string& program) const {
    const auto rank_on = [&](Backend backend) {
      return format("-n 1 env KILN_BACKEND={} {}", name(backend), program);
    };
    const std::string mpirun =
        format("{} {}--oversubscribe --bind-to none {}", mpirun_path,
               geteuid() == 0 ? "--allow-run-as-root " : "", join(backends, " : ", rank_on));
    return run(R"(unset GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX; export GTEST_COLOR=no
        export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct OMPI_MCA_oob_tcp_if_include=lo
        export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
        export OMPI_MCA_orte_tmpdir_base=$(mktemp -d); trap 'rm -rf "$OMPI_MCA_orte_tmpdir_base"' EXIT
        timeout 400 )" +
               (backends.empty() ? program : mpirun) + " </dev/null");
  }
};

std::string name_of(const ::testing::TestParamInfo<Backends>& test) {
  const auto spell = [](Backend backend) { return std::string(name(backend)); };
  return test.param.empty() ? "without_mpirun" : join(test.param, "_", spell);
}

using enum Backend;

class MpiRanks : public Mpi, public ::testing::WithParamInterface<Backends> {};
INSTANTIATE_TEST_SUITE_P(, MpiRanks,
                         ::testing::Values(Backends{}, Backends{cpu}, Backends{cpu, cpu},
                                           Backends{cpu, debug, cpu},
                                           Backends{cpu, webgpu, opencl, webgl},
                                           Backends{cuda, cuda}, Backends{cuda, cpu, cuda}),
                         name_of);

TEST_P(MpiRanks, GetTheResultsOfOneDevice) {
  for (const Backend backend : GetParam()) {
    try {
      static_cast<void>(Context().create_accelerator(backend));
    } catch (const BackendUnavailable& error) {
      if (backend != cuda && environment("CI") == "true") FAIL() << error.what();
      GTEST_SKIP() << error.what();
    }
  }
  EXPECT_THAT(start(GetParam(), ranks_program + " --gtest_brief=1"), succeeds_with("PASSED"));
}

TEST_F(Mpi, MovesMoreBytesThanAnIntCounts) {
  EXPECT_THAT(start({cpu, cpu},
                    ranks_program + " --gtest_also_run_disabled_tests --gtest_filter=*DISABLED*"),
              succeeds_with("[  PASSED  ] 1 test."));
}

TEST_F(Mpi, GivesRanksTheDevicesInTurn) {
  const std::string pocl = "/etc/OpenCL/vendors/pocl.icd";
  if (!std::filesystem::exists(pocl)) GTEST_SKIP() << "it needs PoCL, to make two devices";
  const std::string program =
      format("OCL_ICD_VENDORS={} POCL_DEVICES='pthread pthread' {} --gtest_filter=*.AreThoseOfMpi",
             pocl, ranks_program);
  EXPECT_THAT(start({opencl, opencl, opencl}, program),
              AllOf(succeeds_with("rank 0 is on opencl:0"), succeeds_with("rank 1 is on opencl:1"),
                    succeeds_with("rank 2 is on opencl:0")));
}

TEST_F(Mpi, CatchesEachReadPastAHaloInCheckedMode) {
  for (const Backend last : {cpu, debug, opencl}) {
    EXPECT_THAT(start({cpu, cpu, last}, ranks_program + " past_halo"),
                fails_with("beyond its halo"));
  }
}

struct Failure {
  const char* name;  ///< For failures.cpp.
  const char* message;
};

class MpiFailures : public Mpi, public ::testing::WithParamInterface<Failure> {};
const Failure failures[] = {
    {"exception", "kiln: rank 2 of 3 failed: the disk is on fire"},
    {"no_memory", "kiln: rank 2 of 3 failed: cannot allocate"},
    {"fault", "check_index' failed in thread"},
    {"caught_fault", "check_index' failed in thread"},
    {"last_fault", "kiln: rank 2 of 3 failed: kernel '"},
    {"return", "but rank 2 returned from kiln::mpi::run"},
    {"exit", "rank 2"},
    {"status", "Exit code:    7"},
    {"extra_call", "check_index' over 100, with split buffer 1, but rank 2 called synchronize"},
    {"other_extent", "but rank 2 allocated 101 elements of 4 bytes"},
    {"other_buffer", "check_index' over 100, with split buffer 2"},
    {"other_root", "to rank 0, but rank 2 gathered split buffer 1 to rank 1"},
    {"other_initial", "called reduce on split buffer 1, but rank 2 did so with other"},
};
INSTANTIATE_TEST_SUITE_P(, MpiFailures, ::testing::ValuesIn(failures),
                         [](const auto& test) { return test.param.name; });

TEST_P(MpiFailures, EndEveryRankWithTheCause) {
  EXPECT_THAT(start({cpu, cpu, cpu}, format("{} {}", ranks_program, GetParam().name)),
              FieldsAre(AllOf(Ne(0), Ne(timed_out)), HasSubstr(GetParam().message)));
}

TEST_F(Mpi, ReportsAFailureWithoutMpirun) {
  EXPECT_THAT(start({}, ranks_program + " exception"),
              fails_with("rank 0 of 1 failed: the disk is on fire"));
}

TEST_F(Mpi, ReportsADeviceThatDoesNotOpen) {
  EXPECT_THAT(start({cpu, wasm}, ranks_program + " none"),
              FieldsAre(AllOf(Ne(0), Ne(timed_out)), HasSubstr("rank 1 of 2 failed: ")));
}

TEST_F(Mpi, RunsTheExamples) {
  const std::string heat = R"("$BUILD/examples/kiln_mpi_heat")";
  EXPECT_THAT(start({}, heat), succeeds_with("52.7 degrees"));
  EXPECT_THAT(start({cpu, cpu, cpu}, heat), succeeds_with("52.7 degrees"));
  EXPECT_THAT(start({cpu, cpu}, R"("$BUILD/examples/kiln_mpi_sort")"),
              succeeds_with("rank 1 has the keys from 524288 to 1048575"));
}

TEST_F(Mpi, IsAComponentForCMakeAndNeedsNoFlagsWithKilnc) {
  write_file(folder / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(app CXX)
      find_package(kiln REQUIRED COMPONENTS mpi)
      add_executable(app ranks.cpp)
      kiln_add_kernels(app)
      target_link_libraries(app PRIVATE kiln::mpi))");
  write_file(folder / "ranks.cpp", R"(#include <cstdio>
      #include <kiln/mpi/world.hpp>
      int main() {
        return kiln::mpi::run([](auto& world) { std::printf("one of %d\n", world.size()); });
      })");
  ASSERT_THAT(run(R"(cmake --install "$BUILD" --prefix prefix
      cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"; cmake --build build
      prefix/bin/kilnc $CXX build/CMakeFiles/app.dir/ranks.cpp.o -o plain)"),
              succeeds_with(""));
  EXPECT_THAT(start({cpu, cpu}, "build/app"), succeeds_with("one of 2"));
  EXPECT_THAT(start({cpu, cpu}, "./plain"), succeeds_with("one of 2"));

  ASSERT_THAT(run("rm prefix/lib/libkiln_mpi.a prefix/lib/cmake/kiln/kiln-mpi-*"),
              succeeds_with(""));
  EXPECT_THAT(run("cmake build"), fails_with("Its mpi component needs MPI"));
  EXPECT_THAT(run("prefix/bin/kilnc $CXX build/CMakeFiles/app.dir/ranks.cpp.o"),
              fails_with("build kiln again with -DKILN_MPI=ON"));
}

}  // namespace
}  // namespace kiln::testing
