#include "passes/optimize/optimize.hpp"

#include "passes/checkpoint.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"

namespace kiln::passes {

void optimize(ir::Module& module) { clean_up(module); }

void clean_up(ir::Module& module) {
  remove_dead_code(module);
  remove_unused_symbols(module);
  checkpoint(module, "clean_up");
}

}  // namespace kiln::passes
