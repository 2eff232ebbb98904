#include "kilnc/cache.hpp"

#include "kilnc/system.hpp"
#include "support/native/cache_settings.hpp"

namespace kiln::kilnc {

std::string cached(const std::string& key, const std::function<std::string()>& compute) {
  static const std::optional<DiskCache> cache = open_cache({}, "kilnc");
  static const std::string own_stamp = stamp_of(own_path());
  if (!cache) return compute();
  const std::string whole_key = own_stamp + key;
  if (std::optional<std::string> stored = cache->find(whole_key)) return std::move(*stored);
  std::string value = compute();
  cache->store(whole_key, value);
  return value;
}

}  // namespace kiln::kilnc
