#include "backends/webgpu/queue.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "backends/webgpu/program.hpp"
#include "backends/webgpu/transfers.hpp"

namespace kiln::webgpu {
namespace {

using runtime::Memory;
using runtime::Runs;

/// What a queue's markers do for it when they are reached. The session's lock guards it.
struct Debts {
  std::multimap<std::uint64_t, Download> downloads;  ///< By the number of the marker after them.
  std::size_t errors_seen = 0;
};

class FenceMarker final : public runtime::Marker {
 public:
  FenceMarker(Session& session, std::shared_ptr<Debts> debts, std::uint64_t number, bool is_timed)
      : session_(session),
        debts_(std::move(debts)),
        number_(number),
        fence_(session.gpu().fence(is_timed)) {}

  bool is_reached() const override {
    const auto lock = session_.lock();
    if (passage_) return true;
    passage_ = session_.gpu().poll(fence_.get());
    if (!passage_) return false;
    auto& downloads = debts_->downloads;
    while (!downloads.empty() && downloads.begin()->first <= number_) {
      downloads.extract(downloads.begin()).mapped().deliver(session_.gpu());
    }
    return true;
  }

  /// An error may have cost any queue its work, so each of them reports it, once.
  void wait() const override {
    if (!is_reached()) session_.gpu().block_until([this] { return is_reached(); });
    const auto lock = session_.lock();
    session_.gpu().poll(fence_.get());  // A loss is reported even if it came after the fence.
    if (passage().error_count <= debts_->errors_seen) return;
    session_.gpu().throw_error(std::exchange(debts_->errors_seen, passage().error_count));
  }

  double seconds_since(const Marker& start) const override {
    return passage().seconds - static_cast<const FenceMarker&>(start).passage().seconds;
  }

 private:
  Passage passage() const { return passage_.value_or(Passage{}); }

  Session& session_;
  std::shared_ptr<Debts> debts_;
  std::uint64_t number_;
  Object fence_;
  mutable std::optional<Passage> passage_;
};

Place place_of(const Memory& memory, std::size_t offset) {
  return Place(static_cast<const runtime::BlockMemory&>(memory).place()) + offset;
}

class DeviceQueue final : public runtime::Queue {
 public:
  explicit DeviceQueue(Session& session) : session_(session) {
    const auto lock = session_.lock();
    debts_->errors_seen = session_.gpu().error_count();
  }
  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  ~DeviceQueue() override {
    const auto lock = session_.lock();
    debts_->downloads.clear();
  }

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    const auto lock = session_.lock();
    write_runs(session_, place_of(to, offset), from, runs);
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    const auto lock = session_.lock();
    try {
      debts_->downloads.emplace(markers_, Download(session_, to, place_of(from, offset), runs));
    } catch (...) {
      abandon_downloads(markers_);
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
    const std::uint64_t number = markers_;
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
    return std::make_unique<FenceMarker>(session_, debts_, markers_++, is_timed);
  }

  /// The call that asked for them is failing, and their destinations may not outlive it.
  void abandon_downloads(std::uint64_t number) {
    const auto lock = session_.lock();
    debts_->downloads.erase(number);
  }

  Session& session_;
  std::shared_ptr<Debts> debts_ = std::make_shared<Debts>();
  std::uint64_t markers_ = 0;
};

}  // namespace

std::unique_ptr<runtime::Queue> make_queue(Session& session) {
  return std::make_unique<DeviceQueue>(session);
}

}  // namespace kiln::webgpu
