#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "runtime/backend.hpp"
#include "runtime/devices/open_device.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/ordering/timeline.hpp"
#include "runtime/streams/checkpoint.hpp"
#include "runtime/streams/lease.hpp"
#include "runtime/streams/recorder.hpp"
#include "runtime/tasks/blocking.hpp"

namespace kiln::runtime {

/// Whether any of a set of kernels can trap or print, in which case it needs the fault record.
struct Reports {
  bool has_sites = false;
  bool prints = false;

  void add(const Variant& variant) {
    has_sites |= !variant.code->sites.empty();
    prints |= variant.needs.prints;
  }
};

/// Completes what follows the user's part of `arguments`, for a variant that is loaded.
Launch launch_of(const Variant& variant, const Extent& extent, std::span<std::byte> arguments,
                 std::uint64_t fault_record);

/// A back end's queue, behind a lock, with the faults of the kernels that it ran. A call whose name
/// ends in `now` is never recorded.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// With a new queue, unless it is given one.
  static std::shared_ptr<Stream> create(const std::shared_ptr<OpenDevice>& device,
                                        std::unique_ptr<Queue> queue = nullptr);

  Stream(std::shared_ptr<OpenDevice> device, std::unique_ptr<Queue> queue);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  OpenDevice& device() const { return *device_; }
  const std::shared_ptr<OpenDevice>& shared_device() const { return device_; }
  const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
  const std::shared_ptr<Progress>& progress() const { return progress_; }

  /// Memory from the pool, which any stream may use at once.
  Storage allocate(std::size_t bytes, bool zeroed);
  Storage allocate_now(std::size_t bytes, bool zeroed);
  /// An entry for the buffer table, with this stream as its home.
  Allocation make_buffer(Storage storage, std::size_t bytes);

  /// The work that it has been given so far.
  Moment now() const { return {timeline_, timeline_->next()}; }
  /// Whether the work that it is given next comes after that moment's.
  bool follows(const Moment& moment);
  /// Holds its later work back until a point of this engine, or of one that it is connected to.
  void wait_for(const Checkpoint& point);
  /// Notes that its later work follows that moment, where the caller has ensured so by other means.
  /// Its later waits then report the faults up to that moment.
  void follow(const Moment& moment, const Past* its_past);

  /// Whether unordered use of a buffer is an error. It is not if other code has the native queue,
  /// since that code may order the work in ways that kiln cannot see.
  bool checks_order() const { return device_->is_checked && !is_shared_with_other_code_; }
  void share_with_other_code() { is_shared_with_other_code_ = device_->engine->queues_overlap(); }

  /// Gives `work` the queue to itself, or the recorder if this thread has one.
  void submit(auto work) {
    Recorder* recorder = Recorder::of(*this);
    recorder != nullptr ? work(*recorder) : submit_now(work);
  }

  void submit_now(auto work) {
    const auto lock = begin_submission();
    work(*queue_);
  }

  /// The same for launches, which also get the address of the fault record if they need it.
  void submit_kernels(Reports reports, auto work) {
    const auto lock = begin_submission();
    work(*queue_, expect(reports));
  }

  /// Submits, and then waits for all work. Throws KernelFault as Checkpoint::wait does.
  void submit_and_wait(const BlockingCall& call, auto work) {
    if (Recorder::of(*this) != nullptr) refuse_to_record(call.name);
    require_blocking(call);
    if constexpr (in_page) {
      // No lock holds a page's callbacks back, so more work may be queued during the wait.
      submit_and_record(work, {})->wait();
    } else {
      const Wait started;
      const auto lock = begin_submission();
      work(*queue_);
      wait(started);
    }
  }

  /// The same, but gives a point to wait for. Once that is passed, `then` is called, if set. It is
  /// kept until then, with whatever it owns.
  std::shared_ptr<const Checkpoint> submit_and_record(auto work, std::function<void()> then) {
    if (Recorder::of(*this) != nullptr) refuse_to_record("An event or a wait");
    const auto lock = begin_submission();
    work(*queue_);
    return mark(std::move(then));
  }

  std::shared_ptr<const Checkpoint> record() {
    return submit_and_record([](Queue&) {}, {});
  }

  std::shared_ptr<const Checkpoint> record_now() {
    const auto lock = begin_submission();
    return mark({});
  }

  /// For a wait that has reached one of its points, which follows `past`.
  void throw_first_fault(Timeline::Number point, const Past* past, const Wait& wait) const;

  /// Finishes the work on its queue, and goes on with another.
  void replace_queue(std::unique_ptr<Queue> queue) noexcept;
  /// Finishes the work on its queue, and prints the faults that no wait has thrown.
  void finish_for_exit() noexcept;

  /// Compiles the variant if need be.
  void prepare(Variant& variant);
  /// Prepares it, and queues it now. `arguments` has room for the header.
  void launch(Variant& variant, const Extent& extent, std::span<std::byte> arguments);

 private:
  /// Locks the queue, and takes the next sequence number.
  std::unique_lock<std::mutex> begin_submission();
  void refresh_progress();
  void wait(const Wait& started);
  Timeline::Number drain();
  /// Where no caller can be told of an error.
  void drain_or_print() noexcept;
  std::shared_ptr<const Past> past();
  std::shared_ptr<const Checkpoint> mark(std::function<void()> then);
  /// A checkpoint that does not own the stream.
  Checkpoint add_point(std::function<void()> then);
  /// For a stream that is destroyed where blocking is not allowed, as in a page.
  Timeline::Number leave_work_to_a_task();
  /// Notes what the next wait must read back. Returns the fault record's address, if it is needed.
  std::uint64_t expect(Reports reports);
  std::uint64_t fault_record_address(bool with_print_buffer);
  /// Queues a copy of the print buffer, and empties it. Null if no kernel has printed.
  std::shared_ptr<std::byte> take_prints();

  std::shared_ptr<OpenDevice> device_;
  const std::shared_ptr<Timeline> timeline_ = std::make_shared<Timeline>();
  const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::mutex past_mutex_;  ///< Not `mutex_`, whose holder may be in a long wait.
  std::shared_ptr<const Past> past_;
  std::atomic<bool> is_shared_with_other_code_ = false;
  std::mutex mutex_;
  std::uint64_t clearings_seen_ = 0;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Marker> probe_;  ///< Tells the pool when the work up to `probe_number_` is done.
  std::uint64_t probe_number_ = 0;
  std::unique_ptr<Memory> fault_record_;
  bool has_print_buffer_ = false;  ///< After the fault record.
  bool may_have_trapped_ = false;
  bool may_have_printed_ = false;
  std::atomic<std::uint8_t> self_checks_ = 0;  ///< A bit for each that it has run.
};

}  // namespace kiln::runtime
