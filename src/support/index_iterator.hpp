#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace kiln {

/// Gives `at(index)` for each index. It is what a transformed std::views::iota would give, at a
/// fraction of the time to compile.
template <class At>
class IndexIterator {
 public:
  using reference = std::invoke_result_t<const At&, std::uint32_t>;
  using value_type = std::remove_cvref_t<reference>;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using iterator_category = std::random_access_iterator_tag;

  IndexIterator() = default;
  IndexIterator(At at, std::uint32_t index) : at_(at), index_(index) {}

  reference operator*() const { return at_(index_); }
  reference operator[](difference_type steps) const { return *(*this + steps); }

  IndexIterator& operator+=(difference_type steps) {
    index_ += static_cast<std::uint32_t>(steps);
    return *this;
  }
  IndexIterator& operator-=(difference_type steps) { return *this += -steps; }
  IndexIterator& operator++() { return *this += 1; }
  IndexIterator& operator--() { return *this -= 1; }
  IndexIterator operator++(int) { return ++*this - 1; }
  IndexIterator operator--(int) { return --*this + 1; }

  friend IndexIterator operator+(IndexIterator from, difference_type steps) {
    return from += steps;
  }
  friend IndexIterator operator+(difference_type steps, IndexIterator from) {
    return from += steps;
  }
  friend IndexIterator operator-(IndexIterator from, difference_type steps) {
    return from -= steps;
  }
  difference_type operator-(const IndexIterator& other) const {
    return static_cast<difference_type>(index_) - static_cast<difference_type>(other.index_);
  }

  bool operator==(const IndexIterator& other) const { return index_ == other.index_; }
  auto operator<=>(const IndexIterator& other) const { return index_ <=> other.index_; }

 private:
  [[no_unique_address]] At at_{};
  std::uint32_t index_ = 0;
};

}  // namespace kiln
