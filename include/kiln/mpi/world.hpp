// The processes of a program, which MPI calls ranks. Each has one accelerator.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

#include "kiln/context.hpp"
#include "kiln/mpi/detail/over_share.hpp"
#include "kiln/mpi/split_buffer.hpp"

namespace kiln::mpi {

struct RunOptions {
  ContextOptions context{};
  AcceleratorOptions accelerator{};
  /// Whether MPI is given the device pointers of `cuda`, in place of copies in pinned memory.
  /// Unless set, it follows KILN_MPI_CUDA_AWARE, and without that, what MPI says of itself.
  std::optional<bool> cuda_aware{};
};

namespace detail {
int run(const RunOptions& options, const std::function<Context()>& make_context,
        const std::function<int(World&)>& body);
}

/// Starts MPI unless it has been, calls `body` with the World, and ends MPI if it started it.
/// Returns the int that `body` does, or else 0. An exception that leaves `body` on any rank ends
/// all the ranks, with its message.
template <class Body>
int run(Body&& body, const RunOptions& options = {}) {
  const auto make_context = [&] { return Context(options.context); };
  return detail::run(options, make_context, [&](World& world) -> int {
    if constexpr (std::is_void_v<std::invoke_result_t<Body&, World&>>) {
      body(world);
      return 0;
    } else {
      return body(world);
    }
  });
}

/// All the ranks, as one of them sees them. It is for the thread that called `run`.
class World {
 public:
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() = default;

  /// This one's number, from 0, and how many there are.
  int rank() const;
  int size() const;

  /// This rank's. The ranks on a machine take its best devices in turn.
  Accelerator& accelerator() const;

  /// Whether MPI is given this rank's CUDA device pointers. See RunOptions::cuda_aware.
  bool is_cuda_aware() const;

  // All the ranks make the calls below together, in one order. If they do not, all of them end.

  /// A split buffer whose bytes are all zero.
  template <class T>
  [[nodiscard]] SplitBuffer<T> allocate(detail::IntegerLike auto count, const Split& split = {}) {
    return SplitBuffer<T>({rank_, detail::shape_of(count), sizeof(T), split});
  }
  template <class T>
  [[nodiscard]] SplitBuffer2D<T> allocate(Index2D extent, const Split& split = {}) {
    return SplitBuffer2D<T>({rank_, detail::shape_of(extent), sizeof(T), split});
  }
  template <class T>
  [[nodiscard]] SplitBuffer3D<T> allocate(Index3D extent, const Split& split = {}) {
    return SplitBuffer3D<T>({rank_, detail::shape_of(extent), sizeof(T), split});
  }

  /// A split buffer with a copy of rank 0's range. The others' are not read, and may be empty.
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] SplitBuffer<T> scatter(Range&& from, const Split& split = {}) {
    const auto count = static_cast<std::int64_t>(std::ranges::size(from));
    return filled(allocate<T>(detail::count_on_first_rank(*rank_, count), split), from);
  }
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] SplitBuffer2D<T> scatter(Range&& from, Index2D extent, const Split& split = {}) {
    return filled(allocate<T>(extent, split), from);
  }
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] SplitBuffer3D<T> scatter(Range&& from, Index3D extent, const Split& split = {}) {
    return filled(allocate<T>(extent, split), from);
  }

  /// As Queue::launch, but each index runs on the rank that owns its slice of the split buffers. It
  /// may write that slice, and read as far from it as a buffer's halo. Halos are exchanged while
  /// the indices that need none run.
  template <auto function>
  void launch(const auto& extent, auto&&... arguments) {
    launch(extent, detail::as_callable<function>(), arguments...);
  }

  /// The same for a lambda or functor.
  template <class Extent, class Callable>
  void launch(const Extent& extent, const Callable& callable, auto&&... arguments) {
    detail::launch_share(*rank_, callable, extent, detail::as_argument(arguments)...);
  }

  /// Waits for the queued work of every rank.
  void synchronize();

 private:
  friend detail::SplitAccess;
  friend int detail::run(const RunOptions& options, const std::function<Context()>& make_context,
                         const std::function<int(World&)>& body);

  explicit World(std::shared_ptr<detail::Rank> rank) : rank_(std::move(rank)) {}

  template <class AnyBuffer>
  static AnyBuffer filled(AnyBuffer buffer, auto& from) {
    buffer.scatter(from);
    return buffer;
  }

  std::shared_ptr<detail::Rank> rank_;
};

}  // namespace kiln::mpi
