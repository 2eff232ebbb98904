// What <kiln/cuda.hpp> and the like give types to. Each call names the
// back end that it expects, where `cpu` stands for `debug` too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kiln/accelerator.hpp"
#include "kiln/context.hpp"

namespace kiln::detail {

/// A byte in one of the driver's objects, or with no object, an address.
struct NativeMemory {
  void* object;
  std::uint64_t offset;
};

struct NativeAccess {
  static void* context(const Queue& queue, Backend backend);
  static void* queue(const Queue& queue, Backend backend);
  static kiln::Stream borrow_queue(const Accelerator& accelerator, Backend backend, void* native);
  static Accelerator adopt_device(const Context& context, Backend backend, void* native,
                                  const AcceleratorOptions& options);
  /// As `create_accelerator`, but processes that share a machine take its best devices in turn.
  static Accelerator open_in_turn(const Context& context, std::size_t turn,
                                  const AcceleratorOptions& options) {
    return context.open_in_turn(turn, options);
  }

  /// Where the first element is. All zero if its buffer is empty.
  template <OnDevice Elements>
  static NativeMemory memory(Elements& elements, Backend backend) {
    return find_memory(ViewAccess::origin(PassedAs<Elements>(elements)), backend);
  }

  template <OnDevice Elements>
  static auto* pointer(Elements& elements, Backend backend) {
    using Pointer = typename PassedAs<Elements>::element_type*;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): drivers give addresses as integers
    return reinterpret_cast<Pointer>(memory(elements, backend).offset);
  }

  template <class T>
  static Buffer<T> borrow_memory(const Queue& queue, Backend backend, NativeMemory start,
                                 IntegerLike auto count) {
    Queue::check_element<T>();
    const Shape shape = shape_of(count);
    return queue.owner_of<T>(add_memory(queue, backend, start, shape, sizeof(T), alignof(T)),
                             shape);
  }

  template <class T>
  static Buffer<T> borrow_pointer(const Queue& queue, Backend backend, T* data,
                                  IntegerLike auto count) {
    return borrow_memory<T>(queue, backend, {nullptr, reinterpret_cast<std::uintptr_t>(data)},
                            count);
  }

 private:
  static NativeMemory find_memory(ViewOrigin origin, Backend backend);
  static std::uint64_t add_memory(const Queue& queue, Backend backend, NativeMemory start,
                                  const Shape& extent, std::size_t element_size,
                                  std::size_t alignment);
};

}  // namespace kiln::detail
