// What a kernel may not do. tests/kilnc checks the messages that users get for the same in C++.
#include <gmock/gmock.h>

#include "frontend/llvm_testing.hpp"
#include "ir/text.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A view's handle at byte 0, and a host pointer at byte 16.
frontend::Arguments view_and_pointer() {
  return {.layout = {.size = 24, .alignment = 8, .views = {0}}, .host_pointers = {{16, 8}}};
}

TEST(Rules, AllowViewsBuiltinsAndHelpers) {
  const auto causes = refusals(R"(
      declare ptr @kiln_view_address(i64)
      declare float @sinf(float)
      define internal void @update(ptr %element) {
        %x = load float, ptr %element
        %sine = call float @sinf(float %x)
        store float %sine, ptr %element
        ret void
      }
      define void @kernel(ptr %arguments) {
        %handle = load i64, ptr %arguments
        %element = call ptr @kiln_view_address(i64 %handle)
        call void @update(ptr %element)
        ret void
      })",
                               view_and_pointer());
  EXPECT_THAT(causes, IsEmpty());
}

TEST(Rules, RefuseAFunctionWithNoSource) {
  const auto causes = refusals(R"(
      declare void @_ZN3app5solveEv()
      define void @kernel(ptr %arguments) {
        call void @_ZN3app5solveEv()
        ret void
      })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("calls 'app::solve', whose source")));
}

TEST(Rules, RefuseInlineAssembly) {
  const auto causes = refusals(R"(
      define void @kernel(ptr %arguments) {
        call void asm sideeffect "pause", ""()
        ret void
      })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("contains inline assembly")));
}

TEST(Rules, RefuseLongDouble) {
  const auto causes = refusals(R"(
      define void @kernel(ptr %arguments) {
        %x = load x86_fp80, ptr %arguments
        ret void
      })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("computes with long double")));
}

TEST(Rules, RefuseAHostPointerEvenThroughALocalAndACall) {
  const auto causes = refusals(R"(
      define internal void @clear(ptr %slot) {
        %pointer = load ptr, ptr %slot
        store i32 0, ptr %pointer
        ret void
      }
      define void @kernel(ptr %arguments) {
        %member = getelementptr i8, ptr %arguments, i64 16
        %pointer = load ptr, ptr %member
        %slot = alloca ptr
        store ptr %pointer, ptr %slot
        call void @clear(ptr %slot)
        ret void
      })",
                               view_and_pointer());
  EXPECT_THAT(causes, ElementsAre(HasSubstr("into the host's memory")));
}

TEST(Rules, AllowAHostPointerThatIsOnlyCopied) {
  const auto causes = refusals(R"(
      declare ptr @kiln_view_address(i64)
      define void @kernel(ptr %arguments) {
        %member = getelementptr i8, ptr %arguments, i64 16
        %pointer = load ptr, ptr %member
        %handle = load i64, ptr %arguments
        %element = call ptr @kiln_view_address(i64 %handle)
        store ptr %pointer, ptr %element
        ret void
      })",
                               view_and_pointer());
  EXPECT_THAT(causes, IsEmpty());
}

TEST(Rules, RefuseAViewThatIsStoredInABuffer) {
  const auto causes = refusals(R"(
      declare ptr @kiln_view_address(i64)
      define void @kernel(ptr %arguments) {
        %handle = load i64, ptr %arguments
        %element = call ptr @kiln_view_address(i64 %handle)
        %inner_handle = load i64, ptr %element
        %inner = call ptr @kiln_view_address(i64 %inner_handle)
        ret void
      })",
                               view_and_pointer());
  EXPECT_THAT(causes, ElementsAre(HasSubstr("a view that is stored in a buffer")));
}

TEST(Rules, RefuseAGlobalThatMayChange) {
  const auto causes = refusals(R"(
      @count = external global i32 #0
      define void @kernel(ptr %arguments) {
        %count = load i32, ptr @count
        ret void
      }
      attributes #0 = { "kiln.problem"="is not constant" })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("variable 'count', which is not constant")));
}

TEST(Rules, RefuseAnAtomicOfMoreThan64Bits) {
  const auto causes = refusals(R"(
      define void @kernel(ptr %arguments) {
        %x = load atomic i128, ptr %arguments monotonic, align 16
        ret void
      })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("an atomic access of more than 64 bits")));
}

TEST(Rules, RefuseAnIntrinsicWithNoTranslation) {
  const auto causes = refusals(R"(
      define void @kernel(ptr %arguments) {
        %cycles = call i64 @llvm.readcyclecounter()
        ret void
      })");
  EXPECT_THAT(causes, ElementsAre(HasSubstr("'llvm.readcyclecounter'")));
}

TEST(Rules, TrapEarlyWhereABreachLeadsOnlyToATrap) {
  const ir::Module module = checked_and_translated(R"(
      declare void @log_failure()
      declare void @kiln.trap(...)
      define void @kernel(i1 %has_failed) {
      entry:
        br i1 %has_failed, label %fail, label %done
      fail:
        call void @log_failure()
        call void (...) @kiln.trap() "kiln.message"="called abort"
        unreachable
      done:
        ret void
      })");
  EXPECT_EQ(ir::print(module), ir::print(ir::parse(R"(
      site #0 "called abort" "" 0
      function @kernel(%has_failed: bool) {
        if_else ^test %has_failed {
          exit ^test
        } {
          ret
        }
        trap #0
      })")));
}

}  // namespace
}  // namespace kiln::testing
