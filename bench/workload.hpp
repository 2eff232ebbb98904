// A workload is NAME.cpp in workloads/, which has kiln's side and the check, and NAME.cu, which has
// nvcc's kernel. `scripts/bench gpu` builds all that it finds there. cpu/ has the other peers'
// kernels, and one_source/ the workloads that are written once for every side.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <kiln/kiln.hpp>
#include <string>
#include <vector>

#include "data.hpp"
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
  bool waits = true;          ///< Whether a sample includes the wait for its launches to finish.
  bool is_in_suite = true;    ///< Whether it counts towards the mean and the worst case.
  const char* set = "tuned";  ///< The part of the suite whose own mean it counts towards.
};

/// Checks and times the sides, and prints a row of the table. `shader` runs only beside its like.
void compare(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
             const Implementation& theirs, Method method = {}, const Shader& shader = {});

/// The same for sides that are checked against each other. `agree` follows one launch of each.
void compare_with_each_other(kiln::Accelerator& gpu, const std::string& title,
                             const std::function<void()>& ours, const std::function<void()>& theirs,
                             const std::function<bool()>& agree, Method method);

/// The same for a workload that has no peer.
void time_alone(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
                int launches_per_sample = Method().launches_per_sample);

/// The host's cores get a smaller problem than a GPU.
inline int problem_size(int on_gpu, int on_host) { return peer::is_on_host() ? on_host : on_gpu; }

/// Prints a row for something that times itself. `sample` gives milliseconds.
void report(const std::string& title, const std::function<double()>& sample);

void add_workload(const std::string& name, std::function<void(kiln::Accelerator& gpu)> run);

/// Defining one of these at namespace scope adds a workload.
struct Workload {
  Workload(const char* name, void (*run)(kiln::Accelerator& gpu)) noexcept {
    add_workload(name, run);
  }
};

}  // namespace bench
