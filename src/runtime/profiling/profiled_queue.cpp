#include <utility>

#include "runtime/profiling/profiler.hpp"

namespace kiln::runtime {
namespace {

class ProfiledQueue final : public Queue {
 public:
  ProfiledQueue(std::unique_ptr<Queue> queue, Profiler& profiler)
      : queue_(std::move(queue)), profiler_(profiler), number_(profiler.add_stream()) {}

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    Profiler::Work work = start(Activity::upload, runs);
    queue_->write(to, offset, from, runs);
    finish(work);
  }

  void write_pinned(Memory& to, std::size_t offset, const std::byte* from,
                    const Runs& runs) override {
    Profiler::Work work = start(Activity::upload, runs);
    queue_->write_pinned(to, offset, from, runs);
    finish(work);
  }

  void write_few(Memory& to, std::span<const std::byte> bytes) override {
    Profiler::Work work = start(Activity::upload, {bytes.size()});
    queue_->write_few(to, bytes);
    finish(work);
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    Profiler::Work work = start(Activity::download, runs);
    queue_->read(to, from, offset, runs);
    finish(work);
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    Profiler::Work work = start(Activity::copy, runs);
    queue_->copy(to, to_offset, from, from_offset, runs);
    finish(work);
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    Profiler::Work work = start(Activity::clear, {bytes});
    queue_->zero(memory, offset, bytes);
    finish(work);
  }

  void launch(const Launch& launch) override {
    Profiler::Work work = start(Activity::launch, {}, &launch.program);
    queue_->launch(launch);
    finish(work);
  }

  void wait() override { queue_->wait(); }
  void flush() override { queue_->flush(); }
  void batch(const std::function<void()>& work) override { queue_->batch(work); }
  std::unique_ptr<Marker> mark() override { return queue_->mark(); }
  void wait_for(const Marker& marker) override { queue_->wait_for(marker); }
  std::optional<std::string> take_fault() override { return queue_->take_fault(); }
  void* native() const override { return queue_->native(); }
  Queue& unprofiled() override { return *queue_; }

 private:
  Profiler::Work start(Activity activity, const Runs& runs, const Program* program = nullptr) {
    return {activity, program, std::uint64_t{runs.bytes} * runs.count, profile_clock(), mark()};
  }

  void finish(Profiler::Work& work) {
    work.end = mark();
    profiler_.note_work(number_, std::move(work));
  }

  std::unique_ptr<Queue> queue_;
  Profiler& profiler_;
  std::size_t number_;
};

}  // namespace

std::unique_ptr<Queue> profiled(std::unique_ptr<Queue> queue, Profiler* profiler) {
  if (profiler == nullptr) return queue;
  return std::make_unique<ProfiledQueue>(std::move(queue), *profiler);
}

}  // namespace kiln::runtime
