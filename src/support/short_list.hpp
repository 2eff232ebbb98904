#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

#include "support/arena.hpp"

namespace kiln {

/// The common part of std::vector, for plain items, with the first 12 bytes of them kept in place.
/// So moving it ends all pointers to its items.
///
/// The IR is mostly short lists. On the heap they end up scattered, and a pass over a large kernel
/// then spends its time waiting for memory.
template <class T>
class ShortList {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::uint32_t));

 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  ShortList() = default;
  explicit ShortList(std::size_t count, T item = {}) { resize(count, item); }
  ShortList(std::initializer_list<T> items) { insert(end(), items); }
  template <std::forward_iterator Iterator>
  ShortList(Iterator first, Iterator last) {
    insert(end(), first, last);
  }

  template <class Item>
    requires std::is_same_v<T, Handle<Item>>
  ShortList(HandleRange<Item> handles) : ShortList(handles.begin(), handles.end()) {}

  ShortList(const ShortList& other) {
    if (other.is_in_place()) {
      state_ = other.state_;
    } else {
      insert(end(), other.begin(), other.end());
    }
  }
  ShortList(ShortList&& other) noexcept { take(other); }
  ShortList& operator=(ShortList other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~ShortList() { release(); }

  std::size_t size() const { return state_.size; }
  bool empty() const { return size() == 0; }

  T* data() { return is_in_place() ? reinterpret_cast<T*>(state_.place) : heap().items; }
  const T* data() const { return const_cast<ShortList*>(this)->data(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }

  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T& front() { return *begin(); }
  const T& front() const { return *begin(); }
  T& back() { return end()[-1]; }
  const T& back() const { return end()[-1]; }

  void reserve(std::size_t count) {
    if (count > capacity()) grow(count);
  }

  void push_back(T item) {
    reserve(size() + 1);
    data()[state_.size++] = item;
  }
  void pop_back() { --state_.size; }
  void clear() { state_.size = 0; }

  void resize(std::size_t count, T item = {}) {
    if (count > size()) insert(end(), count - size(), item);
    state_.size = static_cast<std::uint32_t>(count);
  }

  T* insert(const T* place, T item) { return insert(place, 1, item); }
  T* insert(const T* place, std::size_t count, T item) {
    T* const gap = make_gap(place, count);
    std::fill_n(gap, count, item);
    return gap;
  }
  T* insert(const T* place, std::initializer_list<T> items) {
    return insert(place, items.begin(), items.end());
  }
  /// The items are not its own.
  template <std::forward_iterator Iterator>
  T* insert(const T* place, Iterator first, Iterator last) {
    T* const gap = make_gap(place, static_cast<std::size_t>(std::distance(first, last)));
    std::copy(first, last, gap);
    return gap;
  }

  T* erase(const T* place) { return erase(place, place + 1); }
  T* erase(const T* first, const T* last) {
    T* const gap = const_cast<T*>(first);
    std::copy(const_cast<T*>(last), end(), gap);
    state_.size -= static_cast<std::uint32_t>(last - first);
    return gap;
  }

  void erase_if(auto is_unwanted) { erase(std::remove_if(begin(), end(), is_unwanted), end()); }

  bool operator==(const ShortList& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }
  auto operator<=>(const ShortList& other) const {
    return std::lexicographical_compare_three_way(begin(), end(), other.begin(), other.end());
  }

 private:
  static constexpr std::size_t bytes_in_place = 12;

  /// What `place` holds once the items no longer fit there.
  struct Heap {
    T* items;
    std::uint32_t capacity;
  };

  /// The pointer lies wherever in `place` it is aligned, since leak checkers see no others. The
  /// capacity takes the word that is left.
  std::size_t pointer_offset() const {
    return reinterpret_cast<std::uintptr_t>(state_.place) % alignof(T*);
  }
  std::size_t capacity_offset() const { return pointer_offset() == 0 ? sizeof(T*) : 0; }

  Heap heap() const {
    Heap found;
    std::memcpy(static_cast<void*>(&found.items), state_.place + pointer_offset(), sizeof(T*));
    std::memcpy(&found.capacity, state_.place + capacity_offset(), sizeof found.capacity);
    return found;
  }

  void set_heap(const Heap& to) {
    std::memcpy(state_.place + pointer_offset(), static_cast<const void*>(&to.items), sizeof(T*));
    std::memcpy(state_.place + capacity_offset(), &to.capacity, sizeof to.capacity);
    state_.is_on_heap = 1;
  }

  void take(ShortList& other) {
    state_ = other.state_;
    if (!is_in_place()) set_heap(other.heap());
    other.state_ = {};
  }

  bool is_in_place() const { return state_.is_on_heap == 0; }
  std::size_t capacity() const {
    return is_in_place() ? bytes_in_place / sizeof(T) : heap().capacity;
  }

  void release() {
    if (!is_in_place()) ::operator delete(heap().items);
  }

  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t room = std::max(count, 2 * capacity());
    const Heap larger{static_cast<T*>(::operator new(room * sizeof(T))),
                      static_cast<std::uint32_t>(room)};
    std::copy(begin(), end(), larger.items);
    release();
    set_heap(larger);
  }

  T* make_gap(const T* place, std::size_t count) {
    const std::ptrdiff_t index = place - begin();
    reserve(size() + count);
    T* const gap = begin() + index;
    std::copy_backward(gap, end(), end() + count);
    state_.size += static_cast<std::uint32_t>(count);
    return gap;
  }

  struct State {
    std::uint32_t size : 31 = 0;
    std::uint32_t is_on_heap : 1 = 0;
    std::byte place[bytes_in_place]{};
  };
  State state_;
};

}  // namespace kiln
