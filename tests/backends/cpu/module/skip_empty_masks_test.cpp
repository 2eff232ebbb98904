#include "backends/cpu/module/skip_empty_masks.hpp"

#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <string>

namespace kiln::cpu {
namespace {

/// The text of a loop that has `body` and that one attribute, after `pass`.
std::string loop_after(void (*pass)(llvm::Module&), const std::string& body,
                       const std::string& attribute = "llvm.loop.isvectorized") {
  const std::string text = R"(
      define void @f(ptr %p, <4 x i1> %mask, <4 x i32> %x, i1 %again) {
      start:
        br label %loop
      loop:)" + body + R"(
        br i1 %again, label %loop, label %end, !llvm.loop !0
      end:
        ret void
      }
      !0 = distinct !{!0, !{!")" +
                           attribute + R"(", i32 1}})";
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseAssemblyString(text, diagnostic, context);
  if (!module) {
    ADD_FAILURE() << diagnostic.getMessage().str();
    return {};
  }
  pass(*module);
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));

  std::string printed;
  llvm::raw_string_ostream stream(printed);
  for (const llvm::BasicBlock& block : *module->getFunction("f")) {
    for (const llvm::Instruction& instruction : block) stream << instruction << '\n';
  }
  return printed;
}

void nothing(llvm::Module& /*module*/) {}

constexpr const char* store = R"(
    call void @llvm.masked.store(<4 x i32> %x, ptr align 4 %p, <4 x i1> %mask))";

TEST(SkipEmptyMasks, BranchesAroundAStore) {
  EXPECT_EQ(loop_after(skip_empty_masks, store), loop_after(nothing, R"(
        %0 = call i1 @llvm.vector.reduce.or(<4 x i1> %mask)
        br i1 %0, label %1, label %2
      1:
        call void @llvm.masked.store(<4 x i32> %x, ptr align 4 %p, <4 x i1> %mask)
        br label %2
      2:)"));
}

TEST(SkipEmptyMasks, GivesASkippedLoadTheValuesOfInactiveLanes) {
  EXPECT_EQ(loop_after(skip_empty_masks, R"(
        %y = call <4 x i32> @llvm.masked.load(ptr align 4 %p, <4 x i1> %mask, <4 x i32> %x)
        store <4 x i32> %y, ptr %p)"),
            loop_after(nothing, R"(
        %0 = call i1 @llvm.vector.reduce.or(<4 x i1> %mask)
        br i1 %0, label %1, label %2
      1:
        %y = call <4 x i32> @llvm.masked.load(ptr align 4 %p, <4 x i1> %mask, <4 x i32> %x)
        br label %2
      2:
        %3 = phi <4 x i32> [%y, %1], [%x, %loop]
        store <4 x i32> %3, ptr %p)"));
}

TEST(SkipEmptyMasks, LeavesLoopsThatLlvmDidNotVectorise) {
  EXPECT_EQ(loop_after(skip_empty_masks, store, "llvm.loop.unroll.count"),
            loop_after(nothing, store, "llvm.loop.unroll.count"));
}

}  // namespace
}  // namespace kiln::cpu
