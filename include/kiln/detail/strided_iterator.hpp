#pragma once

#include <compare>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace kiln::detail {

/// Keeps an index, since a pointer one stride past the last element may lie outside the buffer.
template <class T>
class StridedIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_cv_t<T>;
  using difference_type = std::int64_t;
  using pointer = T*;
  using reference = T&;

  StridedIterator() = default;
  StridedIterator(T* first, std::int64_t stride, std::int64_t index)
      : first_(first), stride_(stride), index_(index) {}

  T& operator[](std::int64_t steps) const { return first_[(index_ + steps) * stride_]; }
  T& operator*() const { return (*this)[0]; }
  T* operator->() const { return &**this; }

  StridedIterator& operator+=(std::int64_t steps) {
    index_ += steps;
    return *this;
  }
  StridedIterator& operator-=(std::int64_t steps) { return *this += -steps; }
  StridedIterator& operator++() { return *this += 1; }
  StridedIterator& operator--() { return *this -= 1; }
  StridedIterator operator++(int) { return ++*this - 1; }
  StridedIterator operator--(int) { return --*this + 1; }

  friend StridedIterator operator+(StridedIterator at, std::int64_t steps) { return at += steps; }
  friend StridedIterator operator+(std::int64_t steps, StridedIterator at) { return at += steps; }
  friend StridedIterator operator-(StridedIterator at, std::int64_t steps) { return at -= steps; }
  std::int64_t operator-(const StridedIterator& other) const { return index_ - other.index_; }

  bool operator==(const StridedIterator& other) const { return index_ == other.index_; }
  auto operator<=>(const StridedIterator& other) const { return index_ <=> other.index_; }

 private:
  T* first_ = nullptr;
  std::int64_t stride_ = 1;
  std::int64_t index_ = 0;
};

}  // namespace kiln::detail
