#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace kiln {

/// A list that is nearly always empty, and so takes no more room than a pointer.
template <class T>
class RareList {
 public:
  RareList() = default;
  explicit RareList(std::size_t count) {
    if (count != 0) std::uninitialized_value_construct_n(allocate(count), count);
  }
  RareList(const RareList& other) {
    if (!other.empty()) std::uninitialized_copy(other.begin(), other.end(), allocate(other.size()));
  }
  RareList(RareList&& other) noexcept : size_(std::exchange(other.size_, nullptr)) {}
  RareList& operator=(RareList other) noexcept {
    std::swap(size_, other.size_);
    return *this;
  }
  ~RareList() {
    if (!empty()) release();
  }

  std::size_t size() const { return empty() ? 0 : *size_; }
  bool empty() const { return size_ == nullptr; }

  T* begin() { return empty() ? nullptr : reinterpret_cast<T*>(size_ + 1); }
  const T* begin() const { return const_cast<RareList*>(this)->begin(); }
  T* end() { return begin() + size(); }
  const T* end() const { return begin() + size(); }

  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  const T& back() const { return end()[-1]; }

  void push_back(T item) {
    if (empty() || std::has_single_bit(size())) {
      RareList full = std::move(*this);
      std::uninitialized_move(full.begin(), full.end(), allocate(full.size() + 1));
    } else {
      ++*size_;
    }
    std::construct_at(end() - 1, std::move(item));
  }

 private:
  /// Gives it that size, and room for the next power of two.
  T* allocate(std::size_t count) {
    static_assert(alignof(T) <= alignof(std::size_t));
    void* memory = ::operator new(sizeof(std::size_t) + std::bit_ceil(count) * sizeof(T));
    size_ = new (memory) std::size_t(count);
    return begin();
  }

  [[gnu::noinline]] void release() {
    std::destroy(begin(), end());
    ::operator delete(size_);
  }

  std::size_t* size_ = nullptr;  ///< The items follow it.
};

}  // namespace kiln
