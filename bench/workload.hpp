// A workload is NAME.cpp in workloads/, which has kiln's side and the check, and NAME.cu, which has
// nvcc's kernel. `scripts/bench gpu` builds all that it finds there. cpu/ has the other peers'
// kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <kiln/kiln.hpp>
#include <string>
#include <vector>

#include "peer.hpp"
#include "shader.hpp"

namespace bench {

/// One side of a workload, with its data on the device.
struct Implementation {
  std::function<void()> launch;
  std::function<bool()> check;  ///< Whether the output is right after one launch.
};

struct Method {
  int launches_per_sample = 10;
  bool waits = true;        ///< Whether a sample includes the wait for its launches to finish.
  bool is_in_suite = true;  ///< Whether it counts towards the mean and the worst case.
};

/// Checks and times the sides, and prints a row of the table. `shader` runs only beside its like.
void compare(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
             const Implementation& theirs, Method method = {}, const Shader& shader = {});

/// The same for a workload that has no peer.
void time_alone(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
                int launches_per_sample = Method().launches_per_sample);

/// The host's cores get a smaller problem than a GPU.
inline int problem_size(int on_gpu, int on_host) { return peer::is_on_host() ? on_host : on_gpu; }

/// "2^20" or "512 x 512", for a title.
std::string power_of_two(int n);
std::string square(int n);

/// Prints a row for something that times itself. `sample` gives milliseconds.
void report(const std::string& title, const std::function<double()>& sample);

/// Defining one of these at namespace scope adds a workload.
struct Workload {
  Workload(const char* name, void (*run)(kiln::Accelerator& gpu)) noexcept;
};

std::vector<float> random_floats(std::size_t count, float low, float high);
std::vector<std::uint8_t> random_bytes(std::size_t count);

/// Tests each index below `count`, on all the host's cores.
bool holds_for_each(std::size_t count, const std::function<bool(std::size_t)>& test);

/// An output that fails every check until all of it is written.
std::vector<float> poison(std::size_t count);

/// Whether the norm of the error, over that of the reference, is below `tolerance`.
bool is_close(const std::vector<float>& found, const std::function<double(std::size_t)>& reference,
              double tolerance);

/// The same for every `stride`-th element, where the reference is slow. No other may be NaN.
bool sample_is_close(const std::vector<float>& found,
                     const std::function<double(std::size_t)>& reference, double tolerance,
                     std::size_t stride);

}  // namespace bench
