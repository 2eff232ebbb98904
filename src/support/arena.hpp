#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/index_iterator.hpp"

namespace kiln {

/// The index of a `T` in an Arena. A default handle refers to nothing.
template <class T>
struct Handle {
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  std::uint32_t index = none;

  explicit operator bool() const { return index != none; }
  auto operator<=>(const Handle&) const = default;
};

/// Handles that follow one another.
template <class T>
struct HandleRange {
  Handle<T> first{0};
  std::uint32_t count = 0;

  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  Handle<T> operator[](std::size_t index) const {
    return {first.index + static_cast<std::uint32_t>(index)};
  }
  Handle<T> front() const { return first; }
  Handle<T> back() const { return (*this)[count - 1]; }
  bool contains(Handle<T> handle) const { return handle.index - first.index < count; }

  auto begin() const { return IndexIterator(HandleAt{}, first.index); }
  auto end() const { return IndexIterator(HandleAt{}, first.index + count); }

 private:
  struct HandleAt {
    Handle<T> operator()(std::uint32_t index) const { return {index}; }
  };
};

/// Owns objects that refer to each other by handle. They lie side by side, in blocks that never
/// move, so references stay valid as it grows.
template <class T>
class Arena {
 public:
  Arena() = default;
  Arena(const Arena& other) {
    for (const T& item : other) add(item);
  }
  Arena(Arena&& other) noexcept
      : blocks_(std::move(other.blocks_)), size_(std::exchange(other.size_, 0)) {}
  Arena& operator=(Arena other) noexcept {
    std::swap(blocks_, other.blocks_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Arena() = default;

  Handle<T> add(const T& item) { return add(T(item)); }
  Handle<T> add(T&& item) {
    if (size_ % block_size() == 0) blocks_.emplace_back().reserve(block_size());
    blocks_.back().push_back(std::move(item));
    return {size_++};
  }

  T& operator[](Handle<T> handle) {
    return blocks_[handle.index / block_size()][handle.index % block_size()];
  }
  const T& operator[](Handle<T> handle) const { return const_cast<Arena&>(*this)[handle]; }
  bool contains(Handle<T> handle) const { return handle.index < size_; }
  std::uint32_t size() const { return size_; }

  /// The handles of the objects that exist now.
  HandleRange<T> handles() const { return {{0}, size_}; }

  auto begin() { return IndexIterator(ItemAt<Arena>{this}, 0); }
  auto end() { return IndexIterator(ItemAt<Arena>{this}, size_); }
  auto begin() const { return IndexIterator(ItemAt<const Arena>{this}, 0); }
  auto end() const { return IndexIterator(ItemAt<const Arena>{this}, size_); }

 private:
  template <class Owner>
  struct ItemAt {
    Owner* arena = nullptr;
    auto& operator()(std::uint32_t index) const { return (*arena)[Handle<T>{index}]; }
  };

  static constexpr std::uint32_t block_size() {
    constexpr std::size_t block_bytes = 4096;
    return static_cast<std::uint32_t>(std::bit_floor(block_bytes / sizeof(T)));
  }

  std::vector<std::vector<T>> blocks_;
  std::uint32_t size_ = 0;
};

/// One `Fact` for each object that an arena held when the table was made.
template <class T, class Fact>
class Table {
 public:
  explicit Table(const Arena<T>& arena, const Fact& initial = {})
      : cells_(arena.size(), Cell{initial}) {}

  Fact& operator[](Handle<T> handle) { return cells_[handle.index].fact; }
  const Fact& operator[](Handle<T> handle) const { return cells_[handle.index].fact; }

 private:
  struct Cell {  // Keeps std::vector<bool> out.
    Fact fact;
  };
  std::vector<Cell> cells_;
};

}  // namespace kiln
