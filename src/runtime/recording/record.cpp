// Makes a Recording of the work that a function gives to a stream.
#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "kiln/error.hpp"
#include "kiln/recording.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/recording/recording.hpp"
#include "support/internal_error.hpp"

namespace kiln::runtime {
namespace {

class StepRecorder final : public Recorder {
 public:
  explicit StepRecorder(Recording& recording)
      : Recorder(recording.stream()), recording_(recording) {}

  /// Buffers whose lives do not overlap share memory, as they would from the pool.
  Storage allocate(std::size_t bytes, bool zeroed) override {
    Scratch& scratch = vacant_scratch(bytes);
    const auto buffer = find_buffer(scratch.handle);
    // A count of its own tells when the new buffer has gone, though the recording keeps its memory.
    std::shared_ptr<Memory> memory(buffer->memory.get(),
                                   [kept = buffer->memory](Memory*) mutable { kept = {}; });
    scratch.tenant = memory;
    if (zeroed) zero(*memory, 0, bytes);
    return {std::move(memory), buffer->users->lease()};
  }

  void use(std::span<const SoughtBuffer> buffers, std::span<const Touch> touches) override {
    for (const auto& [handle, buffer] : buffers) {
      const Memory* memory = buffer ? buffer->memory.get() : nullptr;
      if (memory == nullptr || memory == recording_.values_memory()) continue;
      if (buffer->holds_parameters) refuse_parameter();
      if (own_handles_.emplace(memory, 0).second) recording_.add_outside_buffer(handle, *buffer);
    }
    if (recording_.stream().checks_order()) recording_.add_touches(touches);
  }

  void add_launch(const detail::KernelCall& call, Variant& variant,
                  LaunchArguments& arguments) override {
    Stream& stream = recording_.stream();
    const auto alignment = std::max<std::size_t>(call.alignment, LaunchArguments::widest_alignment);
    const bool may_move = stream.device().engine->packer() != nullptr;
    recording_.add_step(Recording::LaunchStep{
        &variant, call.extent.axes, recording_.keep(arguments.bytes(), alignment),
        may_move ? with_own_handles(call, variant.kernel.image.layout) : nullptr, alignment});
  }

  void add_transfer(std::function<void()> start) override {
    recording_.add_transfer(std::move(start));
  }

  /// The bytes go to the device now, and each replay copies them from there.
  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    Memory& kept = *find_buffer(recording_.add_own_buffer(runs.bytes * runs.count))->memory;
    recording_.stream().submit_now([&](Queue& queue) {
      queue.write(kept, 0, from, {runs.bytes, runs.count, runs.bytes, runs.from_pitch});
    });
    copy(to, offset, kept, 0, {runs.bytes, runs.count, runs.to_pitch, runs.bytes});
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    recording_.add_step(Recording::CopyStep{&to, to_offset, &from, from_offset, runs});
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    recording_.add_step(Recording::ZeroStep{&memory, offset, bytes});
  }

  void launch(const Launch& /*launch*/) override {
    throw InternalError("a launch must be recorded with its variant");
  }

  void read(std::byte* /*to*/, const Memory& /*from*/, std::size_t /*offset*/,
            const Runs& /*runs*/) override {
    refuse_to_record("A copy to the host");
  }
  void wait() override { refuse_to_record("A wait"); }
  std::unique_ptr<Marker> mark() override { refuse_to_record("An event"); }
  void wait_for(const Marker& /*marker*/) override { refuse_to_record("A wait for an event"); }
  void* native() const override { refuse_to_record("Work on a native stream"); }

 private:
  struct Scratch {
    std::uint64_t handle;
    std::weak_ptr<Memory> tenant{};
  };

  Scratch& vacant_scratch(std::size_t bytes) {
    auto found = scratch_by_size_.lower_bound(bytes);
    for (; found != scratch_by_size_.end() && found->first / 2 <= bytes; ++found) {
      if (found->second.tenant.expired()) return found->second;
    }
    const std::uint64_t handle = recording_.add_own_buffer(bytes);
    own_handles_[find_buffer(handle)->memory.get()] = handle;
    return scratch_by_size_.emplace(bytes, Scratch{handle})->second;
  }

  /// The call's arguments, with views that stay good when a temporary buffer has been freed.
  const std::byte* with_own_handles(const detail::KernelCall& call, const ArgumentLayout& layout) {
    const std::span<std::byte> bytes =
        recording_.keep({static_cast<const std::byte*>(call.arguments), layout.size}, 1);
    for (const std::uint32_t view : layout.views) {
      std::uint64_t handle = 0;
      std::memcpy(&handle, &bytes[view], sizeof handle);
      if (handle == 0) continue;
      const auto own = own_handles_.find(find_buffer(handle)->memory.get());
      if (own == own_handles_.end() || own->second == 0) continue;
      std::memcpy(&bytes[view], &own->second, sizeof handle);
    }
    return bytes.data();
  }

  Recording& recording_;
  std::multimap<std::size_t, Scratch> scratch_by_size_;
  /// Of all memory that steps use. It is zero for a buffer from outside.
  std::map<const Memory*, std::uint64_t> own_handles_;
};

}  // namespace
}  // namespace kiln::runtime

namespace kiln::detail {

std::shared_ptr<runtime::Recording> record(const StreamHandle& stream, std::size_t value_bytes,
                                           const std::function<void(std::uint64_t)>& body) {
  auto recording =
      std::make_shared<runtime::Recording>(stream.get().shared_from_this(), value_bytes);
  runtime::StepRecorder recorder(*recording);
  body(recording->values_handle());
  recording->finish();
  return recording;
}

void replay(runtime::Recording* recording, std::span<const std::byte> values) {
  if (recording == nullptr) {
    throw InvalidArgument("this recording holds nothing: it was moved from, or never recorded");
  }
  recording->replay(values);
}

}  // namespace kiln::detail
