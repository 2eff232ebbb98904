// What the kernels of parallel.py and regular.py call, and the memory that they run on.
#pragma once

#include "differential/harness.hpp"

namespace kiln::testing {

inline std::uint32_t fold(std::uint64_t x) { return static_cast<std::uint32_t>(x ^ x >> 32); }

template <class T>
std::uint32_t stir(T* item, std::uint32_t with) {
  const T before = *item;
  *item = static_cast<T>(before * 3U + with);
  return fold(before);
}

template <class T>
[[gnu::noinline]] std::uint32_t stir_apart(T* item, std::uint32_t with) {
  return stir(item, with);
}

inline void add_by_swapping(std::uint32_t& counter, std::uint32_t amount) {
  std::uint32_t expected = 0;
  for (;;) {
    const std::uint32_t found = atomic::compare_exchange(counter, expected, expected + amount);
    if (found == expected) return;
    expected = found;
  }
}

/// The lane that a shuffle reads when it is asked for this one.
inline std::int32_t unless_past_segment(std::int32_t lane, std::int32_t width) {
  return lane / width <= warp::lane() / width ? lane : warp::lane();
}

inline Words joined(std::initializer_list<const Buffer<std::uint32_t>*> buffers) {
  Words all;
  for (const auto* buffer : buffers) {
    const Words words = buffer->download();
    all.insert(all.end(), words.begin(), words.end());
  }
  return all;
}

struct Storage {
  Storage(Accelerator& gpu, std::uint32_t seed, int threads, int cell_bytes, int counter_count)
      : in(gpu.upload(random_words(seed, threads))),
        out(gpu.allocate<std::uint32_t>(threads)),
        cells(gpu.upload(random_words(seed + 1, (cell_bytes + 3) / 4))),
        other_cells(gpu.upload(random_words(seed + 2, (cell_bytes + 3) / 4))),
        counters(gpu.upload(random_words(seed + 3, counter_count))),
        wide_counter(gpu.allocate<std::uint32_t>(2)),
        float_counter(gpu.allocate<std::uint32_t>(1)) {}

  Words everything() const {
    return joined({&counters, &wide_counter, &float_counter, &out, &cells, &other_cells});
  }

  Buffer<std::uint32_t> in;
  Buffer<std::uint32_t> out;
  Buffer<std::uint32_t> cells;
  Buffer<std::uint32_t> other_cells;
  Buffer<std::uint32_t> counters;
  Buffer<std::uint32_t> wide_counter;
  Buffer<std::uint32_t> float_counter;
};

}  // namespace kiln::testing
