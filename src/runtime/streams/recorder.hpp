// What the rest of the run time knows of recording, so that a page which records nothing links
// none of it.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "runtime/backend.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/regions/touch.hpp"
#include "runtime/streams/lease.hpp"

namespace kiln::detail {
struct KernelCall;
}

namespace kiln::runtime {

class LaunchArguments;
class Stream;
struct Variant;

/// While it lives, it takes the work that its thread gives to one stream. As a queue it takes
/// copies, and refuses whatever the host would hear back from.
class Recorder : public Queue {
 public:
  explicit Recorder(const Stream& stream);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override;

  /// Null unless this thread is recording the stream.
  static Recorder* of(const Stream& stream);

  /// In place of Stream::allocate, and of a BufferUse.
  virtual Storage allocate(std::size_t bytes, bool zeroed) = 0;
  virtual void use(std::span<const SoughtBuffer> buffers, std::span<const Touch> touches) = 0;

  /// The stream has prepared the variant.
  virtual void add_launch(const detail::KernelCall& call, Variant& variant,
                          LaunchArguments& arguments) = 0;
  /// A copy to or from pinned memory, which each replay calls `start` for.
  virtual void add_transfer(std::function<void()> start) = 0;

 private:
  const Stream& stream_;
  Recorder* outer_;
};

/// Throws InvalidArgument. `what` starts a sentence.
[[noreturn]] void refuse_to_record(std::string_view what);
/// The same for a Parameter that is used outside its recording.
[[noreturn]] void refuse_parameter();

}  // namespace kiln::runtime
