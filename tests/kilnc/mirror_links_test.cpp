// What a link does for mirrors: it finds local classes, and sends allocations through kiln.
#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

constexpr const char* right_answer = "12 -5 x\n";

class MirrorsWork : public InShell, public ::testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, MirrorsWork,
                         ::testing::Values("-O0 -fsanitize=address,undefined", "-O2 -DOWN_NEW",
                                           "-O2 -flto=thin -fuse-ld=lld"));

TEST_P(MirrorsWork, FromAnArchive) {
  EXPECT_THAT(run(format(R"(kilnc $CXX -w {0} -c mirrored.cpp
                            $($CXX -print-prog-name=llvm-ar) rc liball.a mirrored.o
                            kilnc $CXX {0} -x c++ /dev/null -L. -lall -o app; ./app)",
                         GetParam())),
              succeeds_with(right_answer));
}

using MirrorLinks = InShell;

TEST_F(MirrorLinks, AreRefusedWhereAllocationsGoElsewhere) {
  EXPECT_THAT(run("kilnc $CXX -DOWN_ARENA mirrored.cpp -o app; ./app"),
              succeeds_with("refused: a Mirror needs operator new"));
}

TEST_F(MirrorLinks, LeaveOutClassesThatOnlyLookAlike) {
  write_file(folder / "other.cpp", R"(
      struct Other { virtual ~Other(); virtual int area() const; };
      Other::~Other() {}
      int ways(int n) { return n < 2 ? n : ways(n - 1) ^ ways(n - 2) * 3; }
      int Other::area() const { return ways((long)this % 50); })");
  const Outcome outcome = run("kilnc $CXX mirrored.cpp other.cpp -o app; KILN_LOG=compile ./app");
  EXPECT_THAT(outcome, succeeds_with("look_at: it has indirect calls\n"));
}

TEST_F(MirrorLinks, FitInALimitedAddressSpace) {
  EXPECT_THAT(run("kilnc $CXX mirrored.cpp -o app; ulimit -v 8000000; ./app"),
              succeeds_with(right_answer));
}

TEST_F(MirrorLinks, LeaveTheAllocatorOfOtherProgramsAlone) {
  EXPECT_THAT(run("kilnc $CXX gnu_symbols.cpp -o app; nm app | grep -E '__wrap_malloc|_Znwm'"),
              ::testing::FieldsAre(0, ::testing::MatchesRegex(" +U _Znwm[^\n]*\n")));
}

}  // namespace
}  // namespace kiln::testing
