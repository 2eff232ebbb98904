#include "fuzz/cache_entry.hpp"
#include "fuzz/fuzzing.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln::testing;
  return check_round_trip(data, size, CacheEntry::read, CacheEntry::write);
}
