// Objects that the host builds, with their pointers and virtual functions, for kernels to use as
// they are.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "kiln/detail/kernel_record.hpp"
#include "kiln/detail/stream_handle.hpp"
#include "kiln/kernel/mirror_view.hpp"
#include "kiln/task.hpp"

namespace kiln {

namespace runtime {
class MirrorCopy;
}

struct MirrorOptions {
  /// The most bytes that it can ever hold. Only addresses are set aside for them. Unless set, it is
  /// 16 GiB on the desktop and 32 MiB in a page, or what the device has if that is less.
  std::optional<std::int64_t> capacity{};
};

namespace detail {

/// A Mirror without its type. If it is empty, every call throws InvalidArgument.
class MirrorHandle {
 public:
  MirrorHandle() = default;
  /// `table` is the program's kiln_embedded_kernels.
  MirrorHandle(const StreamHandle& stream, const MirrorOptions& options, const char* table);

  /// `construct` makes the object at the place that it is given, and `destruct` ends it there.
  void build(std::size_t size, std::size_t alignment, const std::function<void(void*)>& construct,
             void (*destruct)(void*));
  void edit(const std::function<void()>& change) const;
  void download() const;
  Task<> download_async() const;

  void* object() const;
  MirrorOrigin origin() const;
  std::int64_t bytes() const;

 private:
  runtime::MirrorCopy& get() const;

  std::shared_ptr<runtime::MirrorCopy> copy_;
};

}  // namespace detail

/// Owns an object and all that it allocated, on the host and on a device. It converts to a view,
/// and a kernel takes it as `T&` or `const T&`. Queue::mirror makes one.
template <class T>
class Mirror {
 public:
  /// Holds nothing, like one that was moved from.
  Mirror() = default;
  Mirror(Mirror&&) noexcept = default;
  Mirror& operator=(Mirror&&) noexcept = default;
  ~Mirror() = default;

  /// Valid until the mirror ends, or an edit makes it grow.
  MirrorView<T> view() & { return MirrorView<T>(handle_.origin()); }
  MirrorView<const T> view() const& { return MirrorView<const T>(handle_.origin()); }
  void view() const&& = delete;

  operator MirrorView<T>() & { return view(); }
  operator MirrorView<const T>() const& { return view(); }

  /// Calls `change(object)` on the host, and gives the device the result. What that allocates joins
  /// the mirror. If kernels may have written to it, it is downloaded first.
  void edit(std::invocable<T&> auto&& change) {
    T& edited = object();
    handle_.edit([&] { std::invoke(change, edited); });
  }

  /// Waits for queued work, and returns the host's object with all that kernels have written.
  const T& download() const {
    handle_.download();
    return object();
  }
  [[nodiscard]] Task<const T*> download_async() const { return downloaded(handle_); }

  /// What it takes on the device.
  std::int64_t bytes() const { return handle_.bytes(); }

 private:
  friend class Queue;

  Mirror(const detail::StreamHandle& stream, auto& build, const MirrorOptions& options)
      : handle_(stream, options, kiln_embedded_kernels) {
    handle_.build(
        sizeof(T), alignof(T), [&](void* place) { ::new (place) T(std::invoke(build)); },
        [](void* place) { std::destroy_at(static_cast<T*>(place)); });
  }

  T& object() const { return *static_cast<T*>(handle_.object()); }

  static Task<const T*> downloaded(detail::MirrorHandle handle) {
    co_await handle.download_async();
    co_return static_cast<const T*>(handle.object());
  }

  detail::MirrorHandle handle_;
};

}  // namespace kiln
