#include "backends/webgpu/browser/page_gpu.hpp"

#include "backends/webgpu/browser/imports.hpp"
#include "kiln/error.hpp"
#include "runtime/tasks/browser/page.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

double number(std::uint64_t value) { return static_cast<double>(value); }

class PageGpu final : public Gpu {
 public:
  explicit PageGpu(Handle request) : queue_(take(kiln_webgpu_create_queue(request))) {}
  PageGpu(const PageGpu&) = delete;
  PageGpu& operator=(const PageGpu&) = delete;
  ~PageGpu() override { kiln_webgpu_close_queue(queue_.get()); }

  Handle device() const override { return device_.get(); }
  Handle queue() const override { return device_queue_.get(); }

  Object create_buffer(std::uint64_t bytes) override {
    return {kiln_webgpu_create_buffer(live(), number(bytes), usage::any),
            [queue = queue_.get()](Handle buffer) {
              kiln_webgpu_destroy_buffer(queue, buffer);
              kiln_webgpu_release(buffer);
            }};
  }

  BufferInfo borrow_buffer(Handle buffer) override {
    std::array<double, 2> size_and_usage{};
    const BufferInfo info{take(kiln_webgpu_hold_buffer(buffer, size_and_usage.data())),
                          static_cast<std::uint64_t>(size_and_usage[0]),
                          static_cast<std::uint32_t>(size_and_usage[1])};
    if (!info.buffer) {
      throw InvalidArgument(
          "the handle is of no live GPUBuffer. Get one from Module.kilnWebGPU.handleOf");
    }
    if ((info.usage & usage::storage) != 0 && info.bytes >= 4) vet(buffer);
    return info;
  }

  Object create_pipeline(const std::string& name, const std::string& source,
                         std::span<const Binding> bindings) override {
    return take(kiln_webgpu_create_pipeline(live(), name.c_str(), source.c_str(), bindings.data(),
                                            bindings.size()));
  }

  Object create_bind_group(Handle pipeline, std::span<const BoundRange> ranges) override {
    return take(kiln_webgpu_create_bind_group(live(), pipeline, ranges.data()));
  }

  void dispatch(Handle pipeline, Handle bind_group, std::span<const std::byte> arguments,
                const std::array<std::uint32_t, 3>& groups) override {
    kiln_webgpu_dispatch(live(), pipeline, bind_group, arguments.data(), arguments.size(),
                         groups[0], groups[1], groups[2]);
  }

  void copy(Handle to, std::uint64_t to_offset, Handle from, std::uint64_t from_offset,
            std::uint64_t bytes) override {
    kiln_webgpu_copy(live(), to, number(to_offset), from, number(from_offset), number(bytes));
  }

  void clear(Handle buffer, std::uint64_t offset, std::uint64_t bytes) override {
    kiln_webgpu_clear(live(), buffer, number(offset), number(bytes));
  }

  void write(Handle to, std::uint64_t offset, std::span<const std::byte> bytes) override {
    kiln_webgpu_write(live(), to, number(offset), bytes.data(), bytes.size());
  }

  Object read(Handle from, std::uint64_t offset, std::uint64_t bytes) override {
    return {kiln_webgpu_read(live(), from, number(offset), number(bytes)), [](Handle copy) {
              kiln_webgpu_drop_copy(copy);
              kiln_webgpu_release(copy);
            }};
  }

  void fetch(Handle copy, std::size_t offset, std::span<std::byte> to) override {
    kiln_webgpu_fetch(copy, number(offset), to.data(), number(to.size()));
  }

  void flush() override { kiln_webgpu_flush(live()); }
  bool has_clock() const override { return kiln_webgpu_has_clock(live()); }
  Object fence(bool is_timed) override { return take(kiln_webgpu_fence(live(), is_timed)); }

  std::optional<Passage> poll(Handle fence) override {
    live();
    std::array<double, 2> seconds_and_errors{};
    if (!kiln_webgpu_poll(fence, seconds_and_errors.data())) return {};
    return Passage{seconds_and_errors[0], static_cast<std::size_t>(seconds_and_errors[1])};
  }

  void block_until(const std::function<bool()>& is_done) const override {
    runtime::browser::block_until(is_done);
  }

  std::size_t error_count() const override { return kiln_webgpu_error_count(queue_.get()); }

  void throw_error(std::size_t index) const override {
    FailureKind kind{};
    const std::string message = take(kiln_webgpu_error(queue_.get(), index, &kind));
    if (kind == FailureKind::out_of_memory) throw OutOfMemory(message);
    if (kind == FailureKind::invalid_argument) throw InvalidArgument(message);
    throw DeviceError(message);
  }

  /// The queue, unless the device is lost.
  Handle live() const {
    if (!kiln_webgpu_is_lost(queue_.get())) return queue_.get();
    throw DeviceLost(
        format("the WebGPU device was lost, with all its buffers ({}). Create a new accelerator, "
               "and upload the data again",
               take(kiln_webgpu_loss(queue_.get()))));
  }

 private:
  /// Where it cannot wait for the answer, the first wait after a use of the buffer gives it.
  void vet(Handle buffer) const {
    const Object request = take(kiln_webgpu_vet_buffer(live(), buffer));
    if (!runtime::browser::can_block()) return;
    block_until([&] { return kiln_webgpu_is_settled(request.get()); });
    const std::string refusal = take(kiln_webgpu_refusal(request.get()));
    if (!refusal.empty()) throw InvalidArgument(refusal);
  }

  Object queue_;
  Object device_ = take(kiln_webgpu_device(queue_.get()));
  Object device_queue_ = take(kiln_webgpu_device_queue(queue_.get()));
};

}  // namespace

std::unique_ptr<Gpu> make_gpu(Handle request) { return std::make_unique<PageGpu>(request); }

Handle live_queue_of(const Gpu& gpu) { return static_cast<const PageGpu&>(gpu).live(); }

}  // namespace kiln::webgpu
