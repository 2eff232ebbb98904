// Linked into every test program. Tests must not fill the user's cache, and must not pass on code
// that an earlier run compiled. Those of the cache turn it on, in folders of their own.
#include <cstdlib>

namespace {

[[gnu::constructor]] void turn_disk_cache_off() { setenv("KILN_CACHE", "0", 1); }

}  // namespace
