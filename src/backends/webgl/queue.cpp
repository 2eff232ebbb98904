#include "backends/webgl/queue.hpp"

#include <chrono>

#include "backends/webgl/errors.hpp"
#include "backends/webgl/launches.hpp"
#include "backends/webgl/transfers.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::webgl {
namespace {

using Clock = std::chrono::steady_clock;
using runtime::Memory;
using runtime::Runs;

struct Passage {
  bool is_reached = false;
  Clock::time_point time{};  ///< By the host's clock: WebGL has none of the device's.
  std::size_t error_count = 0;
};

/// OpenGL skips a call that it refuses, and says so only when asked. Asking is cheap once the
/// device has caught up.
Job check_calls(Session& session) {
  co_await session.catch_up();
  const GLenum error = take_error(session.gl());
  if (error == GL_NO_ERROR) co_return;
  if (error == GL_OUT_OF_MEMORY) throw OutOfMemory("the WebGL device ran out of memory");
  throw DeviceError(format("the WebGL driver refused some of the work, with error {:#x}", error));
}

Job note_passage(Session& session, std::shared_ptr<Passage> passage) {
  *passage = {true, Clock::now(), session.errors().size()};
  co_return;
}

class JobMarker final : public runtime::Marker {
 public:
  JobMarker(Session& session, std::shared_ptr<std::size_t> errors_seen)
      : session_(session), errors_seen_(std::move(errors_seen)) {
    session.submit(check_calls(session));
    session.submit(note_passage(session, passage_));
  }

  bool is_reached() const override {
    const Session::Use use(session_);
    return passage_->is_reached || !session_.advance() || passage_->is_reached;
  }

  /// An error may have cost any queue its work, so each of them reports it, once.
  void wait() const override {
    session_.gl().block_until([this] { return is_reached(); });
    const Session::Use use(session_);
    session_.check_alive();
    if (passage_->error_count <= *errors_seen_) return;
    std::rethrow_exception(session_.errors()[std::exchange(*errors_seen_, passage_->error_count)]);
  }

  double seconds_since(const Marker& start) const override {
    const Passage& earlier = *static_cast<const JobMarker&>(start).passage_;
    return std::chrono::duration<double>(passage_->time - earlier.time).count();
  }

 private:
  Session& session_;
  std::shared_ptr<std::size_t> errors_seen_;
  std::shared_ptr<Passage> passage_ = std::make_shared<Passage>();
};

Place place_of(const Memory& memory, std::size_t offset) {
  return {static_cast<const runtime::BlockMemory&>(memory).place(), offset};
}

class JobQueue final : public runtime::Queue {
 public:
  explicit JobQueue(Session& session) : session_(session) {
    const auto lock = session_.lock();
    *errors_seen_ = session_.errors().size();
  }

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    const Session::Use use(session_);
    submit_write(session_, place_of(to, offset), from, runs);
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    const Session::Use use(session_);
    session_.submit(read_runs(session_, to, place_of(from, offset), runs));
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    const Session::Use use(session_);
    session_.submit(
        copy_runs(session_, place_of(to, to_offset), place_of(from, from_offset), runs));
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    const Session::Use use(session_);
    session_.submit(zero_bytes(session_, place_of(memory, offset), bytes));
  }

  void launch(const runtime::Launch& launch) override {
    const Session::Use use(session_);
    session_.submit(run_launch(Work(launch)));
  }

  /// On the desktop, to make the context current costs more than a draw.
  void batch(const std::function<void()>& work) override {
    const Session::Use use(session_);
    work();
  }

  void wait() override { mark()->wait(); }

  void flush() override {
    const Session::Use use(session_);
    session_.advance();
    session_.gl().glFlush();
  }

  std::unique_ptr<runtime::Marker> mark() override {
    const Session::Use use(session_);
    return std::make_unique<JobMarker>(session_, errors_seen_);
  }

  void wait_for(const runtime::Marker& /*marker*/) override {}

 private:
  Session& session_;
  std::shared_ptr<std::size_t> errors_seen_ = std::make_shared<std::size_t>();
};

}  // namespace

std::unique_ptr<runtime::Queue> make_queue(Session& session) {
  return std::make_unique<JobQueue>(session);
}

}  // namespace kiln::webgl
