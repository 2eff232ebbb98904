#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace kiln {

/// The index of a `T` in an Arena. A default handle refers to nothing.
template <class T>
struct Handle {
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  std::uint32_t index = none;

  explicit operator bool() const { return index != none; }
  auto operator<=>(const Handle&) const = default;
};

/// Owns objects that refer to each other by handle. References stay valid as it grows.
template <class T>
class Arena {
 public:
  Handle<T> add(T item) {
    items_.push_back(std::move(item));
    return {size() - 1};
  }

  T& operator[](Handle<T> handle) { return items_[handle.index]; }
  const T& operator[](Handle<T> handle) const { return items_[handle.index]; }
  bool contains(Handle<T> handle) const { return handle.index < size(); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }

  /// The handles of the objects that exist now.
  std::vector<Handle<T>> handles() const {
    std::vector<Handle<T>> all(size());
    for (std::uint32_t index = 0; index < size(); ++index) all[index] = {index};
    return all;
  }

  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::deque<T> items_;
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
