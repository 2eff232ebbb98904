#include "targets/cuda/shared_memory.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::cuda {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

TEST(AlignSharedVariables, OnlyWhereThatPadsNothing) {
  expect_rewrite(with_arguments(align_shared_variables, 16U), R"(
    variable @even shared size 32 align 4
    variable @ragged shared size 20 align 4
    variable @strict shared size 64 align 32
    variable @own local size 32 align 4)",
                 R"(
    variable @even shared size 32 align 16
    variable @ragged shared size 20 align 4
    variable @strict shared size 64 align 32
    variable @own local size 32 align 4)");
}

TEST(PoolSharedVariables, PacksTheMostAlignedFirst) {
  expect_rewrite(pool_shared_variables, R"(
    variable @words shared size 40000 align 4
    variable @vectors shared size 16000 align 16
    entry function @k() -> (ptr, ptr) {
      %words: ptr = address @words [shared]
      %vectors: ptr = address @vectors
      ret %words, %vectors
    })",
                 R"(
    variable @words shared size 40000 align 4
    variable @vectors shared size 16000 align 16
    variable @shared shared size 56000 align 16
    entry function @k() -> (ptr, ptr) {
      %pool: ptr = address @shared [shared]
      %words: ptr = offset %pool, i64 16000
      %vectors: ptr = address @shared
      ret %words, %vectors
    })");
}

TEST(PoolSharedVariables, LeavesThoseThatFitApart) {
  expect_unchanged(pool_shared_variables, R"(
    variable @words shared size 40000 align 4
    variable @vectors shared size 1600 align 16
    entry function @k() -> (ptr) {
      %words: ptr = address @words
      ret %words
    })");
}

}  // namespace
}  // namespace kiln::cuda
