#include "backends/opencl/queue.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "backends/opencl/program.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"

namespace kiln::opencl {
namespace {

using runtime::Memory;
using runtime::Runs;
using Triple = std::array<std::size_t, 3>;

/// A byte of a buffer.
struct Place {
  Place(const Memory& memory, std::size_t past_start)
      : buffer(static_cast<cl_mem>(memory.native().object)),
        offset(memory.native().offset + past_start) {}

  Triple origin(std::size_t pitch) const { return {offset % pitch, offset / pitch, 0}; }

  cl_mem buffer;
  std::size_t offset;
};

class MarkerEvent final : public runtime::Marker {
 public:
  MarkerEvent(const DeviceContext& context, std::shared_ptr<CommandWatch> commands, cl_event event)
      : context_(context),
        commands_(std::move(commands)),
        commands_before_(commands_->count()),
        event_(event, api_.clReleaseEvent) {}

  cl_event handle() const { return event_.get(); }

  bool is_reached() const override {
    const auto state = query<cl_int>(api_.clGetEventInfo, handle(),
                                     cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (state < 0) context_.check_work(state);
    return state == CL_COMPLETE;
  }

  void wait() const override {
    cl_event event = handle();
    context_.check_work(api_.clWaitForEvents(1, &event));
    context_.check_work(commands_->take_failure(commands_before_));
  }

  double seconds_since(const Marker& start) const override {
    const cl_long elapsed = nanoseconds() - static_cast<const MarkerEvent&>(start).nanoseconds();
    return static_cast<double>(elapsed) * 1e-9;
  }

 private:
  cl_long nanoseconds() const {
    cl_long time = 0;
    const cl_int status = api_.clGetEventProfilingInfo(handle(), CL_PROFILING_COMMAND_END,
                                                       sizeof time, &time, nullptr);
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
      throw InvalidArgument(
          "the event has no time: create its cl_command_queue with CL_QUEUE_PROFILING_ENABLE");
    }
    context_.check(status, "time an event");
    return time;
  }

  const DeviceContext& context_;
  const Api& api_ = context_.api;
  std::shared_ptr<CommandWatch> commands_;
  std::uint64_t commands_before_;
  Owned<cl_event> event_;
};

class CommandQueue final : public runtime::Queue {
 public:
  CommandQueue(const DeviceContext& context, Owned<cl_command_queue> queue)
      : context_(context), owned_(std::move(queue)), queue_(owned_.get()) {}

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    write_pinned(to, offset, from, runs);
    wait();
  }

  void write_pinned(Memory& memory, std::size_t offset, const std::byte* from,
                    const Runs& runs) override {
    const Place to(memory, offset);
    copy_runs(
        runs,
        [&](const Triple& region, cl_event* event) {
          return api_.clEnqueueWriteBufferRect(
              queue_, to.buffer, CL_FALSE, to.origin(runs.to_pitch).data(), Triple{}.data(),
              region.data(), runs.to_pitch, 0, runs.from_pitch, 0, from, 0, nullptr, event);
        },
        [&](std::size_t at, std::size_t source, cl_event* event) {
          return api_.clEnqueueWriteBuffer(queue_, to.buffer, CL_FALSE, to.offset + at, runs.bytes,
                                           from + source, 0, nullptr, event);
        });
  }

  /// A fill is the one command that copies the host's bytes before it returns.
  void write_few(Memory& memory, std::span<const std::byte> bytes) override {
    constexpr std::size_t longest_pattern = 128;
    for (std::size_t done = 0; done < bytes.size();) {
      const Place place(memory, done);
      const std::size_t size = std::min(longest_pattern, std::bit_floor(bytes.size() - done));
      context_.check(commands_->watch([&](cl_event* event) {
        return api_.clEnqueueFillBuffer(queue_, place.buffer, &bytes[done], size, place.offset,
                                        size, 0, nullptr, event);
      }),
                     "copy memory");
      done += size;
    }
  }

  void read(std::byte* to, const Memory& memory, std::size_t offset, const Runs& runs) override {
    const Place from(memory, offset);
    copy_runs(
        runs,
        [&](const Triple& region, cl_event* event) {
          return api_.clEnqueueReadBufferRect(
              queue_, from.buffer, CL_FALSE, from.origin(runs.from_pitch).data(), Triple{}.data(),
              region.data(), runs.from_pitch, 0, runs.to_pitch, 0, to, 0, nullptr, event);
        },
        [&](std::size_t at, std::size_t source, cl_event* event) {
          return api_.clEnqueueReadBuffer(queue_, from.buffer, CL_FALSE, from.offset + source,
                                          runs.bytes, to + at, 0, nullptr, event);
        });
  }

  void copy(Memory& target, std::size_t to_offset, const Memory& origin, std::size_t from_offset,
            const Runs& runs) override {
    const Place to(target, to_offset);
    const Place from(origin, from_offset);
    copy_runs(
        runs,
        [&](const Triple& region, cl_event* event) {
          return api_.clEnqueueCopyBufferRect(
              queue_, from.buffer, to.buffer, from.origin(runs.from_pitch).data(),
              to.origin(runs.to_pitch).data(), region.data(), runs.from_pitch, 0, runs.to_pitch, 0,
              0, nullptr, event);
        },
        [&](std::size_t at, std::size_t source, cl_event* event) {
          return api_.clEnqueueCopyBuffer(queue_, from.buffer, to.buffer, from.offset + source,
                                          to.offset + at, runs.bytes, 0, nullptr, event);
        });
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    const Place place(memory, offset);
    constexpr std::uint64_t zeros = 0;
    const std::size_t pattern_size = alignment_after(sizeof zeros, place.offset | bytes);
    context_.check(commands_->watch([&](cl_event* event) {
      return api_.clEnqueueFillBuffer(queue_, place.buffer, &zeros, pattern_size, place.offset,
                                      bytes, 0, nullptr, event);
    }),
                   "clear memory");
  }

  void launch(const runtime::Launch& launch) override {
    static_cast<const BuiltKernel&>(launch.program).enqueue(queue_, *commands_, launch);
  }

  void wait() override {
    const cl_int status = api_.clFinish(queue_);
    const cl_int failure = commands_->take_failure(commands_->count());
    context_.check_work(status != CL_SUCCESS ? status : failure);
  }

  void flush() override { context_.check_work(api_.clFlush(queue_)); }

  std::unique_ptr<runtime::Marker> mark() override {
    cl_event event = nullptr;
    context_.check(api_.clEnqueueMarkerWithWaitList(queue_, 0, nullptr, &event), "record an event");
    auto marker = std::make_unique<MarkerEvent>(context_, commands_, event);
    flush();
    return marker;
  }

  void wait_for(const runtime::Marker& marker) override {
    cl_event event = static_cast<const MarkerEvent&>(marker).handle();
    context_.check(api_.clEnqueueBarrierWithWaitList(queue_, 1, &event, nullptr),
                   "wait for an event");
  }

  void* native() const override { return queue_; }

 private:
  /// `copy_one(to, from, event)` copies the run at those offsets. It serves where the driver
  /// refuses a rectangle: some want room for the last row's whole pitch, and all want one pitch in
  /// one buffer.
  void copy_runs(const Runs& runs, auto&& copy_rectangle, auto&& copy_one) const {
    if (runs.count > 1 && std::min(runs.to_pitch, runs.from_pitch) >= runs.bytes) {
      const cl_int status = commands_->watch([&](cl_event* event) {
        return copy_rectangle(Triple{runs.bytes, runs.count, 1}, event);
      });
      if (status != CL_INVALID_VALUE && status != CL_MEM_COPY_OVERLAP) {
        return context_.check(status, "copy memory");
      }
    }
    for (std::size_t run = 0; run < runs.count; ++run) {
      context_.check(commands_->watch([&](cl_event* event) {
        return copy_one(run * runs.to_pitch, run * runs.from_pitch, event);
      }),
                     "copy memory");
    }
  }

  const DeviceContext& context_;
  const Api& api_ = context_.api;
  Owned<cl_command_queue> owned_;
  cl_command_queue queue_;
  std::shared_ptr<CommandWatch> commands_ =
      std::make_shared<CommandWatch>(api_, context_.device.target);
};

template <class T>
T property(const Api& api, cl_command_queue queue, cl_command_queue_info name) {
  return query<T>(api.clGetCommandQueueInfo, queue, name);
}

}  // namespace

std::unique_ptr<runtime::Queue> make_queue(const DeviceContext& context) {
  return std::make_unique<CommandQueue>(context, context.create_queue(CL_QUEUE_PROFILING_ENABLE));
}

std::unique_ptr<runtime::Queue> borrow_queue(const DeviceContext& context, cl_command_queue queue) {
  const Api& api = context.api;
  if (queue == nullptr || property<cl_context>(api, queue, CL_QUEUE_CONTEXT) != context.handle()) {
    throw InvalidArgument(
        "the cl_command_queue is not one of this accelerator's context. Create it in the context "
        "that native_context gives");
  }
  const auto flags = property<cl_command_queue_properties>(api, queue, CL_QUEUE_PROPERTIES);
  if ((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw InvalidArgument("the cl_command_queue runs its work out of order, and a stream must not");
  }
  check(api.clRetainCommandQueue(queue), "share a queue");
  return std::make_unique<CommandQueue>(context,
                                        Owned<cl_command_queue>(queue, api.clReleaseCommandQueue));
}

}  // namespace kiln::opencl
