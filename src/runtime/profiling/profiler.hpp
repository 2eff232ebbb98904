// KILN_PROFILE. Without it there is no Profiler, and no queue is wrapped.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kiln/accelerator.hpp"
#include "runtime/backend.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/profiling/profile_data.hpp"

namespace kiln::runtime {

/// Seconds by the host's clock, from a start that all accelerators share.
double profile_clock();

/// Gathers the times of one accelerator. Any thread may use it, and it never waits for the device.
/// When it goes, or the program ends, it reports whatever has not been taken.
class Profiler {
 public:
  /// `trace_file` is empty, or has been started.
  Profiler(const Device& device, const Engine& engine, std::string trace_file);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// From `start` until now. `program` is null if the kernel has yet to be loaded.
  void note_compiling(const RegisteredKernel& kernel, const Program* program, double start);

  /// Work on a stream, between two markers.
  struct Work {
    Activity activity;
    const Program* program;  ///< Of a launch.
    std::uint64_t bytes;     ///< Of anything else.
    double queued_at;
    std::shared_ptr<const Marker> start{};
    std::shared_ptr<const Marker> end{};
  };

  /// Returns its number.
  std::size_t add_stream();
  void note_work(std::size_t stream, Work work);

  /// Those that must be reached before `take` has all the work so far.
  std::vector<std::shared_ptr<const Marker>> outstanding();
  /// Gives the work that has finished, and forgets it.
  ProfileData take();
  void report() noexcept;

 private:
  struct Track {
    std::shared_ptr<const Marker> latest{};  ///< The last marker whose time is known.
    double latest_time = 0;
    std::deque<Work> pending{};
    const RegisteredKernel* latest_kernel = nullptr;
    std::uint64_t uploaded = 0;  ///< Since then.
  };

  void collect(std::size_t stream);
  void count(std::size_t stream, const Work& work, Span span);
  ProfileRow& row_of(const RegisteredKernel& kernel);

  const std::string trace_file_;
  std::mutex mutex_;
  ProfileData data_;
  std::vector<Track> tracks_;
  std::map<const Program*, const RegisteredKernel*> kernels_;
  /// By name, since one function is a kernel for each list of argument types that it is given.
  std::map<std::string_view, std::size_t> rows_;
};

/// Null unless the options, or else KILN_PROFILE, ask for one.
std::unique_ptr<Profiler> make_profiler(const AcceleratorOptions& options, const Device& device,
                                        const Engine& engine);

/// A queue that times the work that it hands on. Without a profiler, the queue itself.
std::unique_ptr<Queue> profiled(std::unique_ptr<Queue> queue, Profiler* profiler);

}  // namespace kiln::runtime
