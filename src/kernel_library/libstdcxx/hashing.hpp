// libstdc++'s hash of bytes, and how its tables grow. Both must be just as on the host, or a table
// in a mirror could not be searched, and one on the heap would have another order.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

// NOLINTBEGIN(misc-definitions-in-headers, bugprone-std-namespace-modification,
// bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
namespace std {

/// Appleby's MurmurHash64A.
size_t _Hash_bytes(const void* start, size_t length, size_t seed) {
  constexpr size_t factor = 0xC6A4'A793'5BD1'E995;
  const auto stirred = [](size_t x) { return x ^ x >> 47; };
  const auto* bytes = static_cast<const unsigned char*>(start);
  size_t hash = seed ^ length * factor;
  size_t word = 0;
  for (size_t index = 0; index < length; ++index) {
    word |= size_t{bytes[index]} << 8 * (index % 8);
    if (index % 8 == 7) hash = (hash ^ stirred(exchange(word, 0) * factor) * factor) * factor;
  }
  if (length % 8 != 0) hash = (hash ^ word) * factor;
  return stirred(stirred(hash) * factor);
}

namespace __detail {

/// kilnc has its contents. No heap has room for a table that needs a later one.
extern const unsigned long __prime_list[256];

size_t _Prime_rehash_policy::_M_next_bkt(size_t least) const {
  if (least == 0) return 1;
  const size_t count = *lower_bound(begin(__prime_list), end(__prime_list) - 1, least);
  _M_next_resize = static_cast<size_t>(static_cast<double>(count) * _M_max_load_factor);
  return count;
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t elements,
                                                        size_t added) const {
  if (elements + added <= _M_next_resize) return {false, 0};
  const size_t expected = max<size_t>(elements + added, _M_next_resize == 0 ? 11 : 0);
  const double needed = static_cast<double>(expected) / _M_max_load_factor;
  if (needed >= static_cast<double>(buckets)) {
    return {true, _M_next_bkt(max(static_cast<size_t>(needed) + 1, buckets * _S_growth_factor))};
  }
  _M_next_resize = static_cast<size_t>(static_cast<double>(buckets) * _M_max_load_factor);
  return {false, 0};
}

}  // namespace __detail
}  // namespace std
// NOLINTEND(misc-definitions-in-headers, bugprone-std-namespace-modification,
// bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
