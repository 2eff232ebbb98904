// Addresses, atomic accesses and variables.
#include <gmock/gmock.h>

#include "frontend/llvm_testing.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

TEST(TranslateAddresses, AreOffsetsInBytes) {
  expect_translation(R"(
      define ptr @f(ptr %p, i32 %i) {
        %field = getelementptr inbounds { i32, float, i32 }, ptr %p, i32 %i, i32 1
        ret ptr %field
      })",
                     R"(
      function @f(%p: ptr, %i: i32) -> (ptr) {
        %index: i64 = sext %i
        %bytes: i64 = mul %index, i64 12
        %element: ptr = offset %p, %bytes
        %field: ptr = offset %element, i64 4
        ret %field
      })");
}

TEST(TranslateAddresses, TakeOneWordOfMemoryInWasm32) {
  expect_translation(R"(
      target datalayout = "e-p:32:32-i64:64-n32"
      define ptr @f(ptr %p) {
        %q = load ptr, ptr %p
        ret ptr %q
      })",
                     R"(
      pointer_bytes 4
      function @f(%p: ptr) -> (ptr) {
        %word: i32 = load %p [align 4]
        %bits: i64 = zext %word
        %q: ptr = bitcast %bits
        ret %q
      })");
}

TEST(TranslateAtomics, KeepTheirOrderAndDropAFenceForOneThread) {
  expect_translation(R"(
      define void @f(ptr %to, ptr %from) {
        %x = load atomic i64, ptr %from acquire, align 8
        fence syncscope("singlethread") seq_cst
        fence release
        store atomic i64 %x, ptr %to monotonic, align 8
        ret void
      })",
                     R"(
      function @f(%to: ptr, %from: ptr) {
        %x: i64 = atomic read %from, i64 0 [align 8, acquire]
        fence [release]
        %unused: i64 = atomic exchange %to, %x [align 8]
        ret
      })");
}

TEST(TranslateAtomics, SubtractByAddingTheNegation) {
  expect_translation(R"(
      define i32 @f(ptr %p, i32 %x) {
        %old = atomicrmw sub ptr %p, i32 %x acq_rel
        ret i32 %old
      })",
                     R"(
      function @f(%p: ptr, %x: i32) -> (i32) {
        %negated: i32 = sub i32 0, %x
        %old: i32 = atomic add %p, %negated [align 4, acquire_release]
        ret %old
      })");
}

TEST(TranslateAtomics, CompareExchangeMergesItsTwoOrders) {
  expect_translation(R"(
      define { i32, i1 } @f(ptr %p, i32 %expected, i32 %desired) {
        %r = cmpxchg ptr %p, i32 %expected, i32 %desired release acquire
        ret { i32, i1 } %r
      })",
                     R"(
      function @f(%p: ptr, %expected: i32, %desired: i32) -> (i32, bool) {
        %old: i32 = compare_exchange %p, %expected, %desired [align 4, acquire_release]
        %succeeded: bool = eq %old, %expected
        ret %old, %succeeded
      })");
}

// The shifts would place a narrower value in its word.
TEST(TranslateAtomics, AnUpdateThatTheIrLacksBecomesALoop) {
  expect_translation(R"(
      define i32 @f(ptr %p, i32 %x) {
        %old = atomicrmw nand ptr %p, i32 %x seq_cst
        ret i32 %old
      })",
                     R"(
      function @f(%p: ptr, %x: i32) -> (i32) {
        %first: i32 = atomic read %p, i32 0 [align 4]
        %r: i32 = loop ^retry %first (%guess: i32) {
          %old: i32 = lshr %guess, i32 0
          %both: i32 = bit_and %old, %x
          %new: i32 = bit_xor %both, i32 -1
          %own: i32 = lshr %guess, i32 0
          %change: i32 = bit_xor %own, %new
          %placed: i32 = shl %change, i32 0
          %desired: i32 = bit_xor %guess, %placed
          %found: i32 = compare_exchange %p, %guess, %desired [align 4, sequential]
          %succeeded: bool = eq %found, %guess
          if_else ^test %succeeded {
            exit ^retry %old
          } {
            exit ^test
          }
          repeat ^retry %found
        }
        ret %r
      })");
}

TEST(TranslateAtomics, AnUpdateOfAByteLeavesTheRestOfItsWord) {
  const ir::Module module = translated(R"(
      define { i8, i32 } @f(i32 %before, i64 %index) {
        %word = alloca i32
        store i32 %before, ptr %word
        %byte = getelementptr i8, ptr %word, i64 %index
        %old = atomicrmw add ptr %byte, i8 1 monotonic
        %after = load i32, ptr %word
        %first = insertvalue { i8, i32 } poison, i8 %old, 0
        %both = insertvalue { i8, i32 } %first, i32 %after, 1
        ret { i8, i32 } %both
      })");
  EXPECT_THAT(results_of(module, {0x4433'FF11, 0}), ElementsAre(0x11, 0x4433'FF12));
  EXPECT_THAT(results_of(module, {0x4433'FF11, 1}), ElementsAre(0xFF, 0x4433'0011));
  EXPECT_THAT(results_of(module, {0x4433'FF11, 3}), ElementsAre(0x44, 0x4533'FF11));
}

TEST(TranslateGlobals, AConstantThatIsUsedBecomesItsBytes) {
  expect_translation(R"(
      @table = constant { i8, i16, float } { i8 1, i16 515, float 1.0 }
      @unused = constant i32 5
      define ptr @f() {
        ret ptr @table
      })",
                     R"(
      variable @table constant size 8 align 8 bytes "010003020000803f"
      function @f() -> (ptr) {
        %table: ptr = address @table
        ret %table
      })");
}

TEST(TranslateGlobals, APointerInAConstantIsAnOffsetAndARelocation) {
  expect_translation(R"(
      @numbers = constant [2 x i32] [i32 1, i32 2]
      @second = constant ptr getelementptr (i8, ptr @numbers, i64 4)
      define ptr @f() {
        ret ptr @second
      })",
                     R"(
      variable @second constant size 8 align 8 bytes "0400000000000000" pointer 0 @numbers
      variable @numbers constant size 8 align 4 bytes "0100000002000000"
      function @f() -> (ptr) {
        %second: ptr = address @second
        ret %second
      })");
}

// An atomic update of a byte touches the word around it.
TEST(TranslateGlobals, LocalAndSharedVariablesFillWholeWords) {
  expect_translation(R"(
      @tile = external global [6 x i8], align 2 #0
      define void @f(i8 %x) {
        %byte = alloca i8
        store i8 %x, ptr %byte
        store i8 %x, ptr @tile
        ret void
      }
      attributes #0 = { "kiln.shared" })",
                     R"(
      variable @local local size 4 align 4
      variable @shared shared size 8 align 4
      function @f(%x: i32) {
        %byte: ptr = address @local
        store %byte, %x [align 1, width 1]
        %tile: ptr = address @shared
        store %tile, %x [align 1, width 1]
        ret
      })");
}

}  // namespace
}  // namespace kiln::testing
