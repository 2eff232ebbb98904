// Linked into every test program. Tests must not fill the user's cache, and must not pass on code
// that an earlier run compiled. Those of the cache turn it on, in folders of their own.
#include "support/scoped_variable.hpp"

namespace {

[[gnu::constructor]] void turn_disk_cache_off() { kiln::testing::set_variable("KILN_CACHE", "0"); }

}  // namespace
