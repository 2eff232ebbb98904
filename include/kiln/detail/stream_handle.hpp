// Where the templates of the public classes end, and the library begins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "kiln/detail/kernel_entry.hpp"
#include "kiln/detail/transfer_types.hpp"
#include "kiln/groups.hpp"
#include "kiln/task.hpp"

namespace kiln {
class Queue;
namespace runtime {
class Stream;
}
}  // namespace kiln

namespace kiln::detail {

struct KernelRecord;

/// What a kernel's first parameter says about its launches.
struct IndexKind {
  int rank;  ///< Zero if it is no index.
  bool is_long;
};

template <class Index>
inline constexpr IndexKind index_kind{rank_of<Index>, rank_of<Index> == 1 && sizeof(Index) == 8};
template <>
inline constexpr IndexKind index_kind<NoIndex>{0, false};

inline Shape shape_of(const AnyExtent& extent) {
  return {{extent.x, extent.y, extent.z}, extent.rank};
}
inline Shape shape_of(const Groups& groups) { return shape_of(groups.count); }

struct KernelCall {
  KernelRecord& kernel;
  IndexKind index;
  Shape extent;  ///< Of indices, or of groups.
  const void* arguments;
  std::size_t alignment;  ///< Of the arguments. kilnc cannot tell, since bitcode drops `alignas`.
  const Groups* groups = nullptr;
};

/// A share in one ordered queue of work, which keeps its device open. If it is empty, every call
/// but `free` throws InvalidArgument.
class StreamHandle {
 public:
  StreamHandle() = default;
  explicit StreamHandle(std::shared_ptr<runtime::Stream> stream,
                        WorkOrder order = WorkOrder::of_stream)
      : stream_(std::move(stream)), order_(order) {}

  runtime::Stream& get() const;

  /// Returns the handle that its views carry.
  std::uint64_t allocate(const Shape& extent, std::size_t element_size, bool zeroed) const;
  static void free(std::uint64_t handle) noexcept;
  std::shared_ptr<void> allocate_pinned(const Shape& extent, std::size_t element_size) const;

  /// The host's side is `count` elements, row by row.
  void write(const Region& to, const void* from, std::size_t count) const;
  void read(void* to, std::size_t count, const Region& from) const;
  void copy(const Region& to, const Region& from) const;

  /// Is done with `from` on return, unless it is pinned.
  Task<> write_async(const Region& to, const void* from, std::size_t count) const;
  /// `then`, if set, is called once any elements are in place. Unless `to` is pinned, it is left
  /// alone, and `then` is not called, once the task has been dropped.
  Task<> read_async(void* to, std::size_t count, const Region& from,
                    std::function<void()> then) const;
  /// The same into memory that `owner` keeps, so that the task can be dropped with no wait.
  Task<> read_owned_async(void* to, std::size_t count, const Region& from,
                          std::shared_ptr<void> owner) const;
  Task<> copy_async(const Region& to, const Region& from) const;

  /// Throws MissingKernel unless the program has the kernel's code.
  void load(KernelRecord& kernel) const;
  /// The same for a kernel that has no record yet, given the program's kiln_embedded_kernels.
  void load(const char* table) const;
  void launch(const KernelCall& call) const;
  Task<> warm_up(const KernelCall& call) const;
  std::string source(const KernelCall& call) const;
  std::string latest_source(KernelRecord& kernel, IndexKind index) const;

  void synchronize() const;
  Task<> synchronize_async() const;
  void flush() const;

  /// A new stream on the same device.
  StreamHandle create_sibling() const;
  /// The same stream, for a buffer's own downloads and uploads.
  StreamHandle as_home() const { return StreamHandle(stream_, WorkOrder::of_buffers); }

 private:
  std::shared_ptr<runtime::Stream> stream_;
  WorkOrder order_ = WorkOrder::of_stream;
};

const StreamHandle& handle_of(const kiln::Queue& queue);

}  // namespace kiln::detail
