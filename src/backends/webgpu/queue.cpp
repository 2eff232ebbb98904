#include "backends/webgpu/queue.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "backends/webgpu/program.hpp"

namespace kiln::webgpu {
namespace {

using runtime::Memory;
using runtime::Runs;

class FenceMarker final : public runtime::Marker {
 public:
  FenceMarker(Session& session, Deliveries& deliveries, std::shared_ptr<std::size_t> errors_seen,
              bool is_timed)
      : session_(session),
        deliveries_(deliveries),
        errors_seen_(std::move(errors_seen)),
        number_(deliveries.markers++),
        fence_(session.gpu().fence(is_timed)) {}

  bool is_reached() const override {
    const auto lock = session_.lock();
    if (passage_) return true;
    passage_ = session_.gpu().poll(fence_.get());
    if (!passage_) return false;
    auto& entries = deliveries_.entries;
    while (!entries.empty() && entries.front().marker <= number_) {
      std::list<Deliveries::Entry> first;
      first.splice(first.end(), entries, entries.begin());
      first.front().download.deliver(session_.gpu());
    }
    return true;
  }

  /// An error may have cost any queue its work, so each of them reports it, once.
  void wait() const override {
    if (!is_reached()) session_.gpu().block_until([this] { return is_reached(); });
    const auto lock = session_.lock();
    session_.gpu().poll(fence_.get());  // A loss is reported even if it came after the fence.
    if (passage().error_count <= *errors_seen_) return;
    session_.gpu().throw_error(std::exchange(*errors_seen_, passage().error_count));
  }

  double seconds_since(const Marker& start) const override {
    return passage().seconds - static_cast<const FenceMarker&>(start).passage().seconds;
  }

 private:
  Passage passage() const { return passage_.value_or(Passage{}); }

  Session& session_;
  Deliveries& deliveries_;
  std::shared_ptr<std::size_t> errors_seen_;  ///< By its queue.
  std::uint64_t number_;
  Object fence_;
  mutable std::optional<Passage> passage_;
};

Place place_of(const Memory& memory, std::size_t offset) {
  return Place(static_cast<const runtime::BlockMemory&>(memory).place()) + offset;
}

class DeviceQueue final : public runtime::Queue {
 public:
  DeviceQueue(Session& session, Deliveries& deliveries)
      : session_(session), deliveries_(deliveries) {
    const auto lock = session_.lock();
    *errors_seen_ = session_.gpu().error_count();
  }
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  ~DeviceQueue() override { abandon_downloads(0); }

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    const auto lock = session_.lock();
    write_runs(session_, place_of(to, offset), from, runs);
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    const auto lock = session_.lock();
    try {
      deliveries_.entries.push_back(
          {deliveries_.markers, this, Download(session_, to, place_of(from, offset), runs)});
    } catch (...) {
      abandon_downloads(first_unmarked_);
      throw;
    }
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    const auto lock = session_.lock();
    copy_runs(session_, place_of(to, to_offset), place_of(from, from_offset), runs);
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    const auto lock = session_.lock();
    zero_bytes(session_, place_of(memory, offset), bytes);
  }

  void launch(const runtime::Launch& launch) override {
    const auto lock = session_.lock();
    static_cast<const LoadedShader&>(launch.program).dispatch(launch);
  }

  void wait() override {
    const std::uint64_t number = first_unmarked_;
    try {
      place_marker(false)->wait();
    } catch (...) {
      abandon_downloads(number);
      throw;
    }
  }

  void flush() override {
    const auto lock = session_.lock();
    session_.gpu().flush();
  }

  std::unique_ptr<runtime::Marker> mark() override { return place_marker(true); }
  void wait_for(const runtime::Marker& /*marker*/) override {}

  void* native() const override {
    const auto lock = session_.lock();
    session_.gpu().flush();
    return session_.gpu().queue();
  }

 private:
  std::unique_ptr<runtime::Marker> place_marker(bool is_timed) {
    const auto lock = session_.lock();
    first_unmarked_ = deliveries_.markers + 1;
    return std::make_unique<FenceMarker>(session_, deliveries_, errors_seen_, is_timed);
  }

  /// The call that asked for them is failing, and their destinations may not outlive it.
  void abandon_downloads(std::uint64_t number) {
    const auto lock = session_.lock();
    deliveries_.entries.remove_if([&](const Deliveries::Entry& entry) {
      return entry.queue == this && entry.marker >= number;
    });
  }

  Session& session_;
  Deliveries& deliveries_;
  std::shared_ptr<std::size_t> errors_seen_ = std::make_shared<std::size_t>();
  std::uint64_t first_unmarked_ = 0;  ///< Its downloads since its latest marker have this or more.
};

}  // namespace

std::unique_ptr<runtime::Queue> make_queue(Session& session, Deliveries& deliveries) {
  return std::make_unique<DeviceQueue>(session, deliveries);
}

}  // namespace kiln::webgpu
