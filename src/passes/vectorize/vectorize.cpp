#include "passes/vectorize/vectorize.hpp"

#include "passes/lower/cooperation/exchanges.hpp"
#include "passes/lower/cooperation/thread_loops.hpp"
#include "passes/lower/launch_index.hpp"

namespace kiln::passes {

std::uint32_t lower_to_vector_rows(ir::Module& module, const VectorTarget& target,
                                   std::uint32_t header_offset) {
  lower_exchanges(module, target.lanes);
  lower_groups_to_loops(module, target.lanes, header_offset);
  lower_launch_index_to_loop(module);
  return 1;
}

}  // namespace kiln::passes
