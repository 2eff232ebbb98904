#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace kiln {

/// Owns elements on the host, which `copy_async` moves to and from the device directly. It may
/// outlive its accelerator, and be destroyed while a copy still uses it.
template <class T>
class PinnedArray {
 public:
  using value_type = T;

  /// Is empty, like one that was moved from.
  PinnedArray() = default;
  PinnedArray(PinnedArray&& other) noexcept { *this = std::move(other); }
  PinnedArray& operator=(PinnedArray&& other) noexcept {
    memory_ = std::exchange(other.memory_, nullptr);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~PinnedArray() = default;

  std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend class Queue;

  PinnedArray(std::shared_ptr<void> memory, std::size_t size)
      : memory_(std::move(memory)), size_(size) {}

  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace kiln
