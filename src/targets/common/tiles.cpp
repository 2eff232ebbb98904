#include "targets/common/tiles.hpp"

#include "passes/lower/tiles/questions.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/unroll_loops.hpp"

namespace kiln::targets {

using namespace passes;

namespace {

/// Sizes and strides may pass through the copy of a small struct.
void find_constants(Runner& runner) {
  do {
    clean_up(runner);
    runner.run<fold_arguments>();
  } while (runner.run<promote_locals>());
  clean_up(runner);
}

}  // namespace

void settle_tiles(Runner& runner, MatrixUnit unit) {
  const auto is_of_tiles = [](const ir::Instruction& instruction) {
    return instruction.op >= ir::Op::matrix_unit && instruction.op <= ir::Op::assembly;
  };
  if (!runner.module.functions[runner.module.entry].contains(is_of_tiles)) return;
  runner.run<name_matrix_unit>(unit);
  find_constants(runner);
  runner.run<give_up_on_unknowns>();
  find_constants(runner);
  runner.run<place_shared_areas>();
  while (runner.run<unroll_on_request>()) clean_up(runner);
}

}  // namespace kiln::targets
