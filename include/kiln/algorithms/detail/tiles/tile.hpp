// How a group's threads share a tile of the input.
//
// Each warp has one stretch of the tile, and reads it in iterations. In an iteration each lane
// reads a short run, next to those of its neighbours. So accesses are wide and coalesced, and order
// is kept with no trip through shared memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/algorithms/detail/tuning.hpp"
#include "kiln/groups.hpp"
#include "kiln/kernel/grid.hpp"
#include "kiln/kernel/warp.hpp"

namespace kiln::detail::tiles {

/// The most elements that a thread holds.
template <class T>
inline constexpr int most_items = std::clamp<int>(256 / sizeof(T), 1, 32);

/// An element may have more bytes than are read for it, as one with a flag has. Tiles are shaped
/// for the second, which a source gives as the size of its type `Read`.
template <class T, class Source>
struct ReadFor {
  using Type = T;
};

template <class T, class Source>
  requires(sizeof(typename Source::Read) < sizeof(T) && sizeof(T) <= 16)
struct ReadFor<T, Source> {
  using Type = typename Source::Read;
};

template <class T, class Source>
using ReadBy = typename ReadFor<T, Source>::Type;

/// Kernels are compiled for the shape, and so hold their items in registers. That leaves the tuning
/// to a table, with one instance of each template for all devices.
struct TileShape {
  int threads;
  Specialized<int> run;
  Specialized<int> iterations;

  template <class T>
  static TileShape of(const TileTuning& tuning) {
    const int run = std::clamp<int>(tuning.run_bytes / sizeof(T), 1, std::min(most_items<T>, 8));
    return {tuning.threads, run, std::min(tuning.iterations, most_items<T> / run)};
  }

  /// For a tile that goes through shared memory. Each thread has a power of two of its elements.
  template <class T>
  static TileShape staging(const TileTuning& tuning, int most_bytes) {
    const TileShape wanted = of<T>(tuning);
    const auto items = static_cast<int>(std::bit_floor<unsigned>(
        std::min<int>(wanted.run * wanted.iterations,
                      most_bytes / static_cast<int>(sizeof(T)) / tuning.threads)));
    const int run = std::min(static_cast<int>(std::bit_floor<unsigned>(wanted.run)), items);
    return {tuning.threads, run, items / run};
  }

  int size() const { return threads * run * iterations; }
  Groups groups(std::int64_t count, std::int64_t shared_bytes = 0) const {
    return {count, threads, shared_bytes};
  }
};

/// Calls `visit` for this thread's share of the numbers below `count`.
[[gnu::always_inline]] inline void share_out(int count, auto visit) {
  for (int first = 0; first < count; first += group::size().x) {
    if (const int own = first + group::index().x; own < count) visit(own);
  }
}

/// One thread's part in one tile. A position counts from the tile's start, and an item is the
/// thread's own count of its elements.
class Tile {
 public:
  Tile(const TileShape& shape, std::int64_t number, std::int64_t input_size,
       int lanes = warp::size())
      : run_(shape.run),
        iterations_(shape.iterations),
        lanes_(lanes),
        size_(group::size().x * run_ * iterations_),
        start_(number * size_),
        count_(static_cast<int>(std::min<std::int64_t>(input_size - start_, size_))),
        stretch_((group::index().x & -lanes) * run_ * iterations_),
        first_(stretch_ + (group::index().x & (lanes - 1)) * run_) {}

  /// The same tile, as if the input had no end.
  Tile padded() const {
    Tile tile = *this;
    tile.count_ = size_;
    tile.is_padded_ = true;
    return tile;
  }

  int run() const { return run_; }
  int iterations() const { return iterations_; }
  std::int64_t start() const { return start_; }
  /// How many elements it has. Only the last tile is not whole.
  int count() const { return count_; }
  bool is_whole() const { return count_ == size_; }

  int item(int iteration, int step = 0) const { return iteration * run_ + step; }
  int position(int iteration, int step = 0) const {
    return first_ + (iteration * lanes_ * run_ + step);
  }
  std::int64_t index(int iteration, int step) const {
    return start_ + first_ + (iteration * lanes_ * run_ + step);
  }
  bool has(int iteration, int step = 0) const {
    return is_padded_ || position(iteration, step) < count_;
  }

  /// How many lanes of this warp have elements in an iteration, and how many warps have any.
  int lanes_in(int iteration) const {
    if (is_padded_) return lanes_;
    return std::clamp((count_ - stretch_ - iteration * lanes_ * run_ + run_ - 1) / run_, 0, lanes_);
  }
  int warps() const { return (count_ - 1) / (lanes_ * run_ * iterations_) + 1; }

  /// Calls `visit(iteration, step)` for each item that the thread has, and `skip` for the others.
  /// In a whole tile that is straight code, whose accesses can be merged.
  [[gnu::always_inline]] void for_each(auto visit, auto skip) const {
    if (is_whole()) {
      for_all(visit);
    } else {
      for_all([&](int iteration, int step) {
        has(iteration, step) ? visit(iteration, step) : skip(iteration, step);
      });
    }
  }
  [[gnu::always_inline]] void for_each(auto visit) const {
    for_each(visit, [](int /*iteration*/, int /*step*/) {});
  }
  [[gnu::always_inline]] void for_all(auto visit) const {
    for (int iteration = 0; iteration < iterations_; ++iteration) {
      for (int step = 0; step < run_; ++step) visit(iteration, step);
    }
  }

 private:
  int run_, iterations_, lanes_, size_;
  std::int64_t start_;
  int count_;
  int stretch_;  ///< The position where this warp starts.
  int first_;    ///< And this thread.
  bool is_padded_ = false;
};

/// A thread's elements, by their item numbers.
template <class T, int capacity = (sizeof(T) <= 16 ? 32 : most_items<T>)>
class Items {
 public:
  Items() = default;

  /// The items that the thread lacks get `other()`.
  [[gnu::always_inline]] Items(const Tile& tile, const auto& source, auto other) {
    tile.for_each(
        [&](int iteration, int step) {
          set(tile.item(iteration, step), source[tile.index(iteration, step)]);
        },
        [&](int iteration, int step) { set(tile.item(iteration, step), other()); });
  }

  [[gnu::always_inline]] Items(const Tile& tile, const auto& source)
      : Items(tile, source, [] { return filler<T>(); }) {}

  const T& operator[](int item) const { return rooms_[item].value; }
  void set(int item, const T& value) { std::construct_at(&rooms_[item].value, value); }

 private:
  Room<T> rooms_[capacity];
};

}  // namespace kiln::detail::tiles
