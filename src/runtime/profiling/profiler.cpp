#include "runtime/profiling/profiler.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "runtime/profiling/native/trace_file.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

/// So that a program which ends with an accelerator open still gets its profile.
struct OpenProfilers {
  std::mutex mutex;
  std::vector<Profiler*> all;
  int opened = 0;
};

OpenProfilers& open_profilers() {
  static auto* const instance = new OpenProfilers;  // A user's global may outlive any other.
  return *instance;
}

void report_all() {
  const std::lock_guard lock(open_profilers().mutex);
  for (Profiler* profiler : open_profilers().all) profiler->report();
}

std::uint32_t thread_number() {
  static std::atomic<std::uint32_t> count = 0;
  thread_local const std::uint32_t number = count++;
  return number;
}

/// Work that has failed is over too.
bool is_over(const Marker& marker) {
  try {
    return marker.is_reached();
  } catch (const Error&) {
    return true;
  }
}

/// Some markers learn their time only when they are polled. Throws Error if there is none.
double seconds_between(const Marker& start, const Marker& end) {
  if (!start.is_reached() || !end.is_reached()) throw DeviceError("the work did not finish");
  return std::max(end.seconds_since(start), 0.0);
}

/// A viewer takes spans that overlap by a rounding error to be nested wrongly.
constexpr double least_gap = 2e-9;

}  // namespace

Profiler::Profiler(const Device& device, const Engine& engine, std::string trace_file)
    : trace_file_(std::move(trace_file)),
      data_{format("{}:{} {}", name(device.backend()), device.index(), device.name()), 0,
            engine.has_clock()} {
  const std::lock_guard lock(open_profilers().mutex);
  data_.number = ++open_profilers().opened;
  open_profilers().all.push_back(this);
  // A handler runs before those of the drivers that were started earlier.
  static std::uint32_t backends_seen = 0;
  const std::uint32_t bit = 1U << static_cast<unsigned>(device.backend());
  if ((std::exchange(backends_seen, backends_seen | bit) & bit) == 0) std::atexit(report_all);
}

Profiler::~Profiler() {
  {
    const std::lock_guard lock(open_profilers().mutex);
    std::erase(open_profilers().all, this);
  }
  report();
}

void Profiler::note_compiling(const RegisteredKernel& kernel, const Program* program,
                              double start) {
  const double seconds = profile_clock() - start;
  const std::lock_guard lock(mutex_);
  ProfileRow& row = row_of(kernel);
  row.compile_seconds += seconds;
  data_.add({start, seconds, Activity::compile, thread_number(), row.name});
  if (program == nullptr) return;
  ++row.variants;
  kernels_[program] = &kernel;
}

std::size_t Profiler::add_stream() {
  const std::lock_guard lock(mutex_);
  tracks_.push_back({});
  return tracks_.size() - 1;
}

void Profiler::note_work(std::size_t stream, Work work) {
  const std::lock_guard lock(mutex_);
  tracks_[stream].pending.push_back(std::move(work));
  collect(stream);
}

/// A device's clock gives only differences, and those of distant markers are coarse. So each span
/// is placed from the one before it, and never ahead of the call that queued it.
void Profiler::collect(std::size_t stream) {
  Track& track = tracks_[stream];
  for (; !track.pending.empty() && is_over(*track.pending.front().end); track.pending.pop_front()) {
    const Work& work = track.pending.front();
    Span span{track.latest_time + least_gap, 0};
    try {
      span.seconds = seconds_between(*work.start, *work.end);
      if (track.latest) span.start += seconds_between(*track.latest, *work.start);
    } catch (const Error&) {
      ++data_.untimed;
    }
    span.start = std::max(span.start, work.queued_at);
    track.latest = work.end;
    track.latest_time = span.start + span.seconds;
    count(stream, work, span);
  }
}

void Profiler::count(std::size_t stream, const Work& work, Span span) {
  Track& track = tracks_[stream];
  if (work.activity == Activity::upload) track.uploaded += work.bytes;
  if (work.activity == Activity::download && track.latest_kernel != nullptr) {
    row_of(*track.latest_kernel).downloaded += work.bytes;
  }
  if (work.activity == Activity::launch) {
    track.latest_kernel = kernels_.at(work.program);
    row_of(*track.latest_kernel).uploaded += std::exchange(track.uploaded, 0);
  }
  ProfileRow& row = work.activity == Activity::launch
                        ? row_of(*track.latest_kernel)
                        : data_.transfers.at(static_cast<std::size_t>(work.activity));
  ++row.count;
  row.seconds += span.seconds;
  row.bytes += work.bytes;
  data_.add({span.start, span.seconds, work.activity, static_cast<std::uint32_t>(stream), row.name,
             work.bytes});
}

ProfileRow& Profiler::row_of(const RegisteredKernel& kernel) {
  const auto [place, is_new] = rows_.try_emplace(kernel.image.name, data_.kernels.size());
  if (is_new) data_.kernels.push_back({kernel.image.name});
  return data_.kernels[place->second];
}

std::vector<std::shared_ptr<const Marker>> Profiler::outstanding() {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Marker>> ends;
  for (const Track& track : tracks_) {
    if (!track.pending.empty()) ends.push_back(track.pending.back().end);
  }
  return ends;
}

ProfileData Profiler::take() {
  const std::lock_guard lock(mutex_);
  for (std::size_t stream = 0; stream < tracks_.size(); ++stream) collect(stream);
  rows_.clear();
  return std::exchange(data_, {data_.device, data_.number, data_.has_clock});
}

void Profiler::report() noexcept {
  try {
    const ProfileData data = take();
    if (data.spans.empty()) return;
    std::fputs(table_of(data).c_str(), stderr);
    if constexpr (!in_page) {
      if (!trace_file_.empty()) append_to_trace(trace_file_, trace_events_of(data));
    }
  } catch (const std::exception& error) {
    std::fputs(format("kiln profile: {}\n", error.what()).c_str(), stderr);
  }
}

std::unique_ptr<Profiler> make_profiler(const AcceleratorOptions& options, const Device& device,
                                        const Engine& engine) {
  const std::string variable = os::environment_variable("KILN_PROFILE").value_or("0");
  const bool names_file = variable.ends_with(".json");
  if (!options.profile && !names_file && variable != "0" && variable != "1") {
    throw InvalidArgument(
        format("KILN_PROFILE is '{}': use 1 for a table, a path that ends in .json for a trace as "
               "well, or 0 for neither",
               variable));
  }
  if (!options.profile.value_or(options.trace_file || variable != "0")) return nullptr;

  std::string file = options.trace_file.value_or(names_file ? variable : "");
  if (!file.empty()) {
    if constexpr (in_page) {
      throw InvalidArgument(format("a page cannot write '{}': use take_profile_async()", file));
    } else {
      file = start_trace(file);
    }
  }
  return std::make_unique<Profiler>(device, engine, std::move(file));
}

}  // namespace kiln::runtime
