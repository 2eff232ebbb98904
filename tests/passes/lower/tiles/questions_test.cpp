#include "passes/lower/tiles/questions.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace kiln::testing;

TEST(TileQuestions, GetConstantAnswers) {
  const auto answer = [](ir::Module& module) {
    name_matrix_unit(module, detail::MatrixUnit::warps);
    give_up_on_unknowns(module);
  };
  expect_rewrite(answer, R"(
      function @f(%holds: bool) -> (i32, bool) {
        %unit: i32 = matrix_unit
        %known: bool = is_known %holds
        ret %unit, %known
      })",
                 R"(
      function @f(%holds: bool) -> (i32, bool) {
        ret i32 3, false
      })");
}

TEST(PlaceSharedAreas, SharesAllButAreaZero) {
  ir::Module module = ir::parse(R"(
      entry function @kernel() {
        %a: i64 = allocate_shared i32 64, i32 16, i32 1
        %b: i64 = allocate_shared i32 8, i32 8, i32 0
        %c: i64 = allocate_shared i32 32, i32 1024, i32 1
        %d: i64 = allocate_shared i32 4, i32 4, i32 0
        ret
      })");
  EXPECT_TRUE(place_shared_areas(module));
  std::vector<std::pair<std::uint64_t, std::uint32_t>> found;
  for (const ir::Variable& variable : module.variables)
    found.emplace_back(variable.size, variable.alignment);
  EXPECT_EQ(found, (decltype(found){{64, 1024}, {8, 8}, {4, 4}}));
}

}  // namespace
}  // namespace kiln::passes
