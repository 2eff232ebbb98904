#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "runtime/streams/buffer_users.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::runtime {

/// A stream's work with all the checking, binding and compiling done. Nothing in it changes from
/// one replay to the next, since kernels read the values of Parameters from a buffer.
class Recording {
 public:
  struct CopyStep {
    Memory* to;
    std::size_t to_offset;
    const Memory* from;
    std::size_t from_offset;
    Runs runs;
  };

  struct ZeroStep {
    Memory* memory;
    std::size_t offset;
    std::size_t bytes;
  };

  struct LaunchStep {
    Variant* variant;
    Extent extent;
    std::span<std::byte> arguments;  ///< Bound, with room for the header.

    // A packer may move the buffers, and then they are bound again.
    const std::byte* unbound_arguments;
    std::size_t alignment;
  };

  using Step = std::variant<CopyStep, ZeroStep, LaunchStep>;

  Recording(std::shared_ptr<Stream> stream, std::size_t value_bytes);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  Stream& stream() const { return *stream_; }
  /// The handle of the buffer of values, or zero if there are none.
  std::uint64_t values_handle() const { return values_handle_; }
  const Memory* values_memory() const { return values_memory_; }

  /// A zeroed buffer that lasts as long as the recording. Returns its handle.
  std::uint64_t add_own_buffer(std::size_t bytes, bool holds_parameters = false);
  /// A buffer that its owner may free, after which nothing is replayed.
  void add_outside_buffer(std::uint64_t handle, const Allocation& buffer);
  void add_touches(std::span<const Touch> touches);
  /// A copy of a launch's bytes that lasts as long as the recording.
  std::span<std::byte> keep(std::span<const std::byte> bytes, std::size_t alignment);

  /// A launch comes with its LaunchArguments still alive.
  void add_step(const Step& step);
  void add_transfer(std::function<void()> start);
  /// Comes after the last step.
  void finish();

  void replay(std::span<const std::byte> values);

 private:
  /// The steps up to a transfer, or to the end.
  struct Stretch {
    std::vector<Step> steps;
    Reports reports;
    std::function<void()> transfer;
    /// The packer's count when the first launch was bound. If it is still that, all of them hold.
    std::optional<std::uint64_t> moves_seen;

    std::unique_ptr<Graph> graph;
    std::uint64_t fault_record = 0;  ///< The one that the graph's kernels report to.
  };

  struct OutsideBuffer {
    std::uint64_t handle;
    std::size_t bytes;
  };

  /// Shares of the outside buffers, so that no other thread frees one during a replay.
  class Hold;

  void build_graph(Stretch& stretch, std::uint64_t fault_record);
  void run(Stretch& stretch);
  void run_binding_again(Stretch& stretch);

  const std::shared_ptr<Stream> stream_;
  std::vector<std::uint64_t> own_buffers_;
  std::uint64_t values_handle_ = 0;
  Memory* values_memory_ = nullptr;
  std::vector<OutsideBuffer> outside_buffers_;
  std::vector<Touch> touches_;  ///< Only in checked mode.
  std::pmr::monotonic_buffer_resource argument_space_{std::pmr::new_delete_resource()};

  std::mutex mutex_;
  std::vector<Stretch> stretches_{1};
  std::vector<std::byte> latest_values_;
  std::vector<SoughtBuffer> held_;
};

}  // namespace kiln::runtime
