#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace kiln {

/// A list that is nearly always empty, and so takes no more room than a pointer.
template <class T>
class RareList {
 public:
  RareList() = default;
  explicit RareList(std::size_t count) : items_(count == 0 ? nullptr : new Items(count)) {}
  RareList(const RareList& other) : items_(other.items_ ? new Items(*other.items_) : nullptr) {}
  RareList(RareList&&) noexcept = default;
  RareList& operator=(RareList other) noexcept {
    items_ = std::move(other.items_);
    return *this;
  }
  ~RareList() = default;

  std::size_t size() const { return items_ ? items_->size() : 0; }
  bool empty() const { return !items_; }

  T* begin() { return items_ ? items_->data() : nullptr; }
  const T* begin() const { return items_ ? items_->data() : nullptr; }
  T* end() { return begin() + size(); }
  const T* end() const { return begin() + size(); }

  T& operator[](std::size_t index) { return (*items_)[index]; }
  const T& operator[](std::size_t index) const { return (*items_)[index]; }
  const T& back() const { return items_->back(); }

  void push_back(T item) {
    if (!items_) items_ = std::make_unique<Items>();
    items_->push_back(std::move(item));
  }

 private:
  using Items = std::vector<T>;
  std::unique_ptr<Items> items_;
};

}  // namespace kiln
