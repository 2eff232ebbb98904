#include "runtime/launches/warm_up.hpp"

#include <chrono>
#include <exception>
#include <future>

#include "runtime/native/background.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

/// Reached once a job has run or has been dropped.
class JobEnd final : public Marker {
 public:
  explicit JobEnd(const std::shared_future<void>& outcome) : outcome_(outcome) {}

  bool is_reached() const override {
    return outcome_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  void wait() const override { outcome_.wait(); }
  double seconds_since(const Marker& /*start*/) const override { return 0; }

 private:
  const std::shared_future<void>& outcome_;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> await_job(std::shared_future<void> outcome) {
  const JobEnd end(outcome);
  co_await Reached{{}, end};
  try {
    outcome.get();
  } catch (const std::future_error&) {  // NOLINT(bugprone-empty-catch)
    // The accelerator closed first, so nothing needs the kernel.
  }
}

}  // namespace

/// Neither the job nor the task keeps the device open, since a task that is dropped may never end.
Task<> warm_up(const std::shared_ptr<OpenDevice>& device, Variant& variant) {
  const auto job = std::make_shared<std::packaged_task<void()>>(
      [&kernels = device->kernels, &variant] { kernels.program(variant); });
  const std::shared_future<void> outcome = job->get_future();
  // Only the host's accelerators go on working in a child, and a driver's job may itself fork.
  const bool holds_up_forks = device->engine->is_host();
  variant.loaded ? (*job)() : run_in_background(device.get(), [job] { (*job)(); }, holds_up_forks);
  return await_job(outcome);
}

}  // namespace kiln::runtime
