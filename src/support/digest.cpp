#include "support/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/format.hpp"

namespace kiln {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace kiln
