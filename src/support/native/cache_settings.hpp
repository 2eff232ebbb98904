#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/native/disk_cache.hpp"

namespace kiln {

/// Each that is not set follows its environment variable.
struct CacheSettings {
  std::optional<bool> is_on{};               ///< KILN_CACHE
  std::optional<std::string> directory{};    ///< KILN_CACHE_DIR
  std::optional<std::int64_t> most_bytes{};  ///< KILN_CACHE_SIZE
};

/// The cache in the folder `name` of that directory. Nothing if it is off, or the user has no
/// folder for caches. Throws InvalidArgument for a setting that means nothing.
std::optional<DiskCache> open_cache(const CacheSettings& settings, std::string_view name);

}  // namespace kiln
