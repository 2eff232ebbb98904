// All that the driver needs of WebGPU. native/ has it from wgpu-native, and browser/ from the page.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/backend.hpp"

namespace kiln::webgpu {

struct Limits {
  std::uint64_t buffer_bytes = 0;  ///< That can be both made and bound.
  std::uint32_t storage_bindings = 0;
  std::uint32_t uniform_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t group_threads = 0;  ///< In all and along x, where a shader has them all.
  std::uint32_t subgroup_size = 0;  ///< Zero unless there are subgroups, all of one size.
};

struct AdapterInfo {
  std::string name;
  std::string architecture;
  std::string driver;
  bool is_software = false;
  bool enables_subgroups = false;  ///< See Target.
  bool counts_every_loop = false;
  bool has_f16 = false;
  bool has_i64 = false;
  bool has_f64 = false;
  Limits limits;
};

/// A share of one of WebGPU's objects. Work that was given before the last goes is unharmed.
using Object = std::shared_ptr<void>;
/// What an Object points to.
using Handle = void*;

/// The bits of GPUBufferUsage.
namespace usage {
inline constexpr std::uint32_t copy_from = 0x4;
inline constexpr std::uint32_t copy_to = 0x8;
inline constexpr std::uint32_t storage = 0x80;
/// Also index, vertex, uniform and indirect, so that other code can draw with what kernels make.
inline constexpr std::uint32_t any = copy_from | copy_to | storage | 0x10 | 0x20 | 0x40 | 0x100;
}  // namespace usage

struct BufferInfo {
  Object buffer;
  std::uint64_t bytes = 0;
  std::uint32_t usage = 0;
};

struct Binding {
  enum class Kind : std::uint32_t {
    arguments,  ///< A uniform with the bytes of each dispatch. If there is one, it is the first.
    read_only,
    writable,
  };

  std::uint32_t number;
  Kind kind;
};

/// The start of a buffer. For `Binding::Kind::arguments` it has only a size.
struct BoundRange {
  Handle buffer;
  std::uint32_t bytes;

  auto operator<=>(const BoundRange&) const = default;
};

/// The most bytes of arguments that a dispatch can carry.
inline constexpr std::uint32_t most_argument_bytes = 64 << 10;

/// What is known once the device has passed a fence.
struct Passage {
  double seconds;           ///< By the device's clock if it has one.
  std::size_t error_count;  ///< In all the work before it.
};

/// An open device with its one queue. Commands run in order, but may wait in a batch until a fence
/// or a flush. Offsets and sizes are multiples of 4. One thread uses it at a time. Every call that
/// gives it work or polls it throws DeviceLost once the device is lost.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual Handle device() const = 0;
  virtual Handle queue() const = 0;
  virtual bool has_clock() const = 0;

  /// It holds zeros.
  virtual Object create_buffer(std::uint64_t bytes) = 0;
  /// Throws InvalidArgument if it can tell that this is no buffer of this device.
  virtual BufferInfo borrow_buffer(Handle buffer) = 0;
  /// If this does not throw DeviceError for bad source, each dispatch is left out, as an error.
  virtual Object create_pipeline(const std::string& name, const std::string& source,
                                 std::span<const Binding> bindings) = 0;
  /// With a range for each of the pipeline's bindings.
  virtual Object create_bind_group(Handle pipeline, std::span<const BoundRange> ranges) = 0;

  virtual void dispatch(Handle pipeline, Handle bind_group, std::span<const std::byte> arguments,
                        const std::array<std::uint32_t, 3>& groups) = 0;
  /// Between two different buffers.
  virtual void copy(Handle to, std::uint64_t to_offset, Handle from, std::uint64_t from_offset,
                    std::uint64_t bytes) = 0;
  virtual void clear(Handle buffer, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual void write(Handle to, std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  /// Gives a copy, which can be fetched from right after a poll finds a later fence passed.
  virtual Object read(Handle from, std::uint64_t offset, std::uint64_t bytes) = 0;
  /// At any offset and size. It gives no real data if an error came before the fence.
  virtual void fetch(Handle copy, std::size_t offset, std::span<std::byte> to) = 0;

  /// Puts all commands so far into the device's queue.
  virtual void flush() = 0;
  virtual Object fence(bool is_timed) = 0;
  virtual std::optional<Passage> poll(Handle fence) = 0;
  /// The one call that any thread may make at any time. `is_done` may poll.
  virtual void block_until(const std::function<bool()>& is_done) const = 0;

  /// Of those that came too late to be thrown by the call that caused them.
  virtual std::size_t error_count() const = 0;
  [[noreturn]] virtual void throw_error(std::size_t index) const = 0;
};

}  // namespace kiln::webgpu
