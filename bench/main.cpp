// Times kiln beside a peer, and with BENCH_SHADERS beside hand-written shaders too. The arguments
// name the workloads to run; with none, all run.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "harness/program.hpp"
#include "harness/table.hpp"
#include "harness/timing.hpp"
#include "workload.hpp"

namespace bench {
namespace {

#if defined(BENCH_SHADERS)
constexpr const ShaderPeer* shaders = &shader_peer;
#else
constexpr const ShaderPeer* shaders = nullptr;
#endif

std::optional<Table> table;

auto& workloads() {
  static std::map<std::string, std::function<void(kiln::Accelerator&)>> by_name;
  return by_name;
}

/// Beside nvcc, KILN_BACKEND may name another way to reach the GPU.
kiln::Accelerator open_accelerator() {
  const kiln::AcceleratorOptions options{.checked = false};
  const kiln::Context context;
  if (shaders != nullptr) return context.create_accelerator(shaders->backend, options);
  if (peer::is_on_host()) return context.create_accelerator(kiln::Backend::cpu, options);
  if (std::getenv("KILN_BACKEND") != nullptr) return context.create_accelerator(options);
  return context.create_accelerator(kiln::Backend::cuda, options);
}

Names peer_names() {
  if (shaders != nullptr) return {shaders->language, peer::name()};
  return {peer::name()};
}

/// `times` has kiln's, and then either each peer's or none.
void add_row(const std::string& title, const std::vector<double>& times, Method method,
             const Cell& verdict) {
  std::vector<Cell> cells{times.front()};
  for (const double time : std::span(times).subspan(1)) {
    cells.insert(cells.end(), {time, Ratio{times.front() / time, method.is_in_suite, method.set}});
  }
  cells.resize(1 + 2 * peer_names().size());
  cells.push_back(verdict);
  table->add(title, cells);
}

bool passes_check(const std::string& title, const std::string& name, const Implementation& side) {
  side.launch();
  const bool is_right = side.check();
  if (!is_right) std::fprintf(stderr, "bench: %s is wrong in '%s'\n", name.c_str(), title.c_str());
  return is_right;
}

Side side_of(kiln::Accelerator& gpu, const std::function<void()>& launch,
             const std::function<void()>& wait) {
  Side side{launch, wait};
  if (peer::is_on_host()) {
    side.prepare = let_threads_settle;
  } else if (gpu.backend() != kiln::Backend::cuda) {
    // The GPU takes a while to switch between CUDA's work and another API's.
    side.prepare = [unprepared = side] { sample(unprepared); };
  }
  return side;
}

/// Fewer on the host than on a GPU, since one launch takes long there.
int launches_per_sample(const Side& theirs, Method method) {
  constexpr double milliseconds_on_host = 25;
  if (!peer::is_on_host() || !method.waits) return method.launches_per_sample;
  return static_cast<int>(std::clamp<double>(milliseconds_on_host / sample(theirs).total, 1,
                                             method.launches_per_sample));
}

/// A program that launches a kernel again and again has a steady variant of it after a moment.
void launch_for_a_while(const Side& ours) {
  constexpr double milliseconds = 400;
  const Stopwatch watch;
  for (int launches = 0; launches < 3 || watch.milliseconds() < milliseconds; ++launches)
    sample(ours);
}

/// kiln's side comes first, and the peer's last.
std::vector<double> times_of(const std::vector<Side>& sides, Method method) {
  launch_for_a_while(sides.front());
  std::vector<double> times;
  for (const Time time : measure(sides, {.calls = launches_per_sample(sides.back(), method)})) {
    times.push_back(method.waits ? time.total : time.host);
  }
  return times;
}

bool run(int count, char** arguments) {
  Names all;
  for (const auto& [name, workload] : workloads()) all.push_back(name);
  const Names chosen = chosen_parts(count, arguments, all);

  kiln::Accelerator gpu = open_accelerator();
  std::printf("%s\nPeer: %s\n", to_string(gpu.device()).c_str(), peer::compiler().c_str());
  Names headings{"Workload", "kiln (ms)"};
  for (const std::string& name : peer_names()) {
    headings.insert(headings.end(), {name + " (ms)", "Ratio"});
  }
  headings.emplace_back("Results");
  table.emplace(headings);
  for (const std::string& name : chosen) workloads()[name](gpu);
  return table->finish();
}

}  // namespace

void add_workload(const std::string& name, std::function<void(kiln::Accelerator&)> run) {
  workloads()[name] = std::move(run);
}

void compare(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
             const Implementation& theirs, Method method, [[maybe_unused]] const Shader& written) {
  std::vector<Side> sides;
  bool is_right = true;
  const auto enter = [&](const std::string& name, const Implementation& implementation,
                         const std::function<void()>& wait) {
    is_right &= passes_check(title, name, implementation);
    sides.push_back(side_of(gpu, implementation.launch, wait));
  };
  enter("kiln", ours, [&] { gpu.synchronize(); });
#if defined(BENCH_SHADERS)
  ShaderRun shader(gpu, written);
  enter(shaders->language, {[&] { shader.launch(); }, [&] { return shader.check(); }},
        [&] { shader.wait(); });
#endif
  enter(peer::name(), theirs, peer::synchronize);
  add_row(title, times_of(sides, method), method, Verdict{is_right});
}

void compare_with_each_other(kiln::Accelerator& gpu, const std::string& title,
                             const std::function<void()>& ours, const std::function<void()>& theirs,
                             const std::function<bool()>& agree, Method method) {
  const std::vector<Side> sides{side_of(gpu, ours, [&] { gpu.synchronize(); }),
                                side_of(gpu, theirs, peer::synchronize)};
  for (const Side& side : sides) {
    side.call();  // Not by `sample`, whose preparation may launch too.
    side.wait();
  }
  const bool is_right = agree();
  add_row(title, times_of(sides, method), method, Verdict{is_right});
}

void time_alone(kiln::Accelerator& gpu, const std::string& title, const Implementation& ours,
                int launches_per_sample) {
  const bool is_right = passes_check(title, "kiln", ours);
  const Side side{ours.launch, [&] { gpu.synchronize(); }};
  const Time time = measure({side}, {.calls = launches_per_sample}).front();
  add_row(title, {time.total}, {.is_in_suite = false}, Verdict{is_right});
}

void report(const std::string& title, const std::function<double()>& sample) {
  add_row(title, alternate({[&] { return Figures{sample()}; }}, {}).front(), {.is_in_suite = false},
          "");
}

}  // namespace bench

int main(int count, char** arguments) {
  return bench::exit_status([&] { return bench::run(count, arguments); });
}
