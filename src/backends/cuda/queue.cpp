#include "backends/cuda/queue.hpp"

#include <optional>

#include "backends/common/grid.hpp"
#include "kiln/error.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "support/format.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {
namespace {

using backends::Grid;
using runtime::Memory;
using runtime::Runs;

CopySide on_host(const std::byte* start, std::size_t pitch) {
  return {.memory = CopySide::on_host, .host = start, .pitch = pitch};
}

CopySide on_device(const Memory& memory, std::size_t offset, std::size_t pitch) {
  return {.device = memory.address() + offset, .pitch = pitch};
}

class Stream final : public runtime::Queue {
 public:
  explicit Stream(Reclaimer& reclaimer) : reclaimer_(reclaimer) {
    check(context_.call(api().create_stream, &stream_, non_blocking_stream), "create a stream");
    reclaimer.watch(stream_);
  }
  Stream(Reclaimer& reclaimer, StreamHandle borrowed)
      : reclaimer_(reclaimer), stream_(borrowed), is_borrowed_(true) {
    reclaimer.watch(stream_);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() override {
    reclaimer_.forget(stream_);
    if (!is_borrowed_) context_.call(api().destroy_stream, stream_);
  }

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    write_pinned(to, offset, from, runs);
    wait();  // If the caller has pinned `from`, the driver is still reading it.
  }

  void write_pinned(Memory& to, std::size_t offset, const std::byte* from,
                    const Runs& runs) override {
    const CopySide target = on_device(to, offset, runs.to_pitch);
    copy_runs(target, on_host(from, runs.from_pitch), runs,
              [&](std::size_t at, std::size_t source) {
                return context_.call(api().copy_to_device, target.device + at, from + source,
                                     runs.bytes, stream_);
              });
  }

  /// The driver copies memory that is not pinned before it returns.
  void write_few(Memory& to, std::span<const std::byte> bytes) override {
    write_pinned(to, 0, bytes.data(), {bytes.size()});
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    const CopySide origin = on_device(from, offset, runs.from_pitch);
    copy_runs(on_host(to, runs.to_pitch), origin, runs, [&](std::size_t at, std::size_t source) {
      return context_.call(api().copy_to_host, to + at, origin.device + source, runs.bytes,
                           stream_);
    });
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    const CopySide target = on_device(to, to_offset, runs.to_pitch);
    const CopySide origin = on_device(from, from_offset, runs.from_pitch);
    copy_runs(target, origin, runs, [&](std::size_t at, std::size_t source) {
      return context_.call(api().copy_on_device, target.device + at, origin.device + source,
                           runs.bytes, stream_);
    });
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    check(context_.call(api().fill, memory.address() + offset, std::uint8_t{0}, bytes, stream_),
          "clear memory");
  }

  void launch(const runtime::Launch& launch) override {
    const auto& kernel = static_cast<const LoadedKernel&>(launch.program);
    backends::for_each_grid(launch, kernel.tiling(), [&](const Grid& grid) {
      backends::write_to_header(grid, launch, launch.arguments);
      // The driver allocates a kernel's local variables at its launch.
      runtime::MemoryPool::making_room([&] {
        if (!passes_arguments_in_memory(launch.header_offset)) {
          return launch_grid(launch, grid, launch.arguments.data());
        }
        Address staged = stage(launch.arguments);
        launch_grid(launch, grid, &staged);
      });
    });
  }

  void wait() override {
    check_work(context_.call(api().synchronize_stream, stream_));
    reclaimer_.free_if_idle();
  }

  // Where the driver gathers launches into batches, a query sends them.
  void flush() override { context_.call(api().query_stream, stream_); }

  std::unique_ptr<runtime::Marker> mark() override {
    return std::make_unique<RecordedEvent>(context_, stream_);
  }

  void wait_for(const runtime::Marker& marker) override {
    EventHandle event = static_cast<const RecordedEvent&>(marker).handle();
    check(context_.call(api().wait_for_event, stream_, event, 0U), "wait for an event");
  }

  void* native() const override { return stream_; }

 private:
  /// `copy_one(to, from)` copies the run at those offsets. It serves for pitches that the driver
  /// refuses: those under a run's length or over 2 GiB.
  void copy_runs(const CopySide& to, const CopySide& from, const Runs& runs, auto&& copy_one) {
    if (runs.count > 1) {
      const PitchedCopy copy{from, to, runs.bytes, runs.count};
      const Status status = context_.call(api().copy_pitched, &copy, stream_);
      if (status != Status::invalid_value) return check(status, "copy memory");
    }
    for (std::size_t run = 0; run < runs.count; ++run) {
      check(copy_one(run * to.pitch, run * from.pitch), "copy memory");
    }
  }

  /// One buffer serves every launch, since the stream orders each copy after the last kernel.
  Address stage(std::span<const std::byte> arguments) {
    if (!staging_ || staging_->size() < arguments.size()) {
      staging_.emplace(reclaimer_, arguments.size());
    }
    check(context_.call(api().copy_to_device, staging_->address(), arguments.data(),
                        arguments.size(), stream_),
          "copy a kernel's arguments");
    return staging_->address();
  }

  void launch_grid(const runtime::Launch& launch, const Grid& grid, void* parameter) {
    const auto& kernel = static_cast<const LoadedKernel&>(launch.program);
    const runtime::GroupShape& group = kernel.tiling().group;
    const Status status = context_.call(
        api().launch, kernel.function(), grid.groups[0], grid.groups[1], grid.groups[2], group[0],
        group[1], group[2], kernel.shared_bytes(), stream_, &parameter, nullptr);
    if (status == Status::out_of_memory) {
      throw OutOfMemory(
          format("the GPU has no room for the local variables of kernel '{}', which "
                 "each thread has a copy of. Keep large arrays in a buffer instead.",
                 kernel.name()));
    }
    if (status != Status::success) check(status, format("launch kernel '{}'", kernel.name()));
  }

  Reclaimer& reclaimer_;
  const PrimaryContext& context_ = reclaimer_.context();
  StreamHandle stream_ = nullptr;
  bool is_borrowed_ = false;
  std::optional<DeviceMemory> staging_;  ///< For arguments that are too large to be parameters.
};

}  // namespace

std::unique_ptr<runtime::Queue> make_queue(Reclaimer& reclaimer) {
  return std::make_unique<Stream>(reclaimer);
}

std::unique_ptr<runtime::Queue> borrow_queue(Reclaimer& reclaimer, StreamHandle stream) {
  const PrimaryContext& context = reclaimer.context();
  ContextHandle owner = nullptr;
  if (context.call(api().stream_context, stream, &owner) != Status::success ||
      owner != context.handle()) {
    throw InvalidArgument(
        "the stream is not one of this device's primary context. Create it with the CUDA runtime "
        "on the same device, or in the context that native_context gives");
  }
  return std::make_unique<Stream>(reclaimer, stream);
}

}  // namespace kiln::cuda
