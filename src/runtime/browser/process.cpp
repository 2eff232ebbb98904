#include "runtime/process.hpp"

namespace kiln::runtime {

int fork_count() { return 0; }
void claim_driver(Backend /*backend*/) {}
void finish_at_exit(const std::shared_ptr<Stream>& /*stream*/) {}
bool is_exiting() { return false; }

}  // namespace kiln::runtime
