// CUB's and Thrust's side of ordering.cpp. Where `values` is null, there are only keys.
#pragma once

#include <cstdint>

#include "cub.hpp"

namespace bench {

/// A key that no radix sort takes.
struct Record {
  std::uint32_t major, minor;
  std::uint32_t rest[2];
};

/// The comparison of both sides. Unlike std::less, it tells a library nothing.
struct Before {
  constexpr bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
  constexpr bool operator()(const Record& a, const Record& b) const {
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
  }
};

namespace cub {

template <class Key>
struct Pairs {
  Key* keys;
  int* values;
  int count;
};

using Words = Pairs<std::uint32_t>;

Run merge_sort(Stream stream, Words data);
Run merge_sort(Stream stream, Record* keys, int count);
Run merge(Stream stream, Words left, Words right, Words out);
Run lower_bound(Stream stream, Words sorted, Words keys_and_places);
Run sort_segments(Stream stream, Words in, Words out, const int* offsets, int segments);
Run sort_segments(Stream stream, Pairs<float> in, Pairs<float> out, const int* offsets,
                  int segments);

}  // namespace cub
}  // namespace bench
