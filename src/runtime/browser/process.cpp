#include "runtime/process.hpp"

namespace kiln::runtime {

int fork_count() { return 0; }
void claim_driver(Backend /*backend*/) {}
bool is_exiting() { return false; }

}  // namespace kiln::runtime
