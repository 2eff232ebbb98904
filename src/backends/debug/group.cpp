#include "backends/debug/group.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::debug {

using runtime::Extent;

namespace {

std::string_view describe_difference(const Meeting& a, const Meeting& b) {
  const int barriers =
      (a.kind == Meeting::Kind::barrier ? 1 : 0) + (b.kind == Meeting::Kind::barrier ? 1 : 0);
  if (barriers == 2) return "different barriers. All of a group's threads must reach the same one";
  if (barriers == 1) {
    return "a barrier and a warp operation. All of a warp's threads must reach the same one";
  }
  return "different warp operations. All of a warp's threads must reach the same one";
}

}  // namespace

Group::Group(KernelEntry entry, const runtime::Launch& launch, int rank, int warp_size,
             const Extent& index, const Host& host)
    : host_(host),
      entry_(entry),
      launch_(launch),
      rank_(rank),
      warp_size_(warp_size),
      index_(index),
      shared_(launch.dynamic_shared_bytes),
      threads_(std::size_t{launch.group[0]} * launch.group[1] * launch.group[2]) {}

Group& Group::current() {
  if (Group* group = current_group()) return *group;
  constexpr const char* message =
      "groups, warps and shared memory exist only in a kernel that is launched over kiln::Groups";
  fail_if_in_kernel({message});
  throw InvalidArgument(message);
}

std::optional<ThreadFailure> Group::run() {
  try {
    for (Thread& thread : threads_) start(thread);
  } catch (const OutOfMemory&) {
    abandon();
    throw;
  }
  for (;;) {
    const auto size = static_cast<std::size_t>(warp_size_);
    for (std::size_t first = 0; first < threads_.size(); first += size) {
      run_to_barrier(Threads(threads_).subspan(first, std::min(size, threads_.size() - first)));
    }
    if (common_meeting(threads_) == nullptr) return std::move(failure_);
    std::uint64_t votes = 0;
    for (const Thread& thread : threads_) votes += thread.waits_at ? thread.waits_at->value : 0;
    for (Thread& thread : threads_) thread.answer = votes;
    resume(threads_);
  }
}

void Group::run_to_barrier(Threads warp) {
  for (;;) {
    const Meeting* common = common_meeting(warp);
    if (common == nullptr || common->kind == Meeting::Kind::barrier) return;
    std::uint64_t ballot = 0;
    for (std::size_t lane = 0; lane < warp.size(); ++lane) {
      Thread& thread = warp[lane];
      if (!thread.waits_at) continue;
      const auto source = static_cast<std::size_t>(thread.waits_at->source);
      const std::optional<Meeting>& other = warp[source < warp.size() ? source : lane].waits_at;
      thread.answer = other.value_or(*thread.waits_at).value;
      ballot |= std::uint64_t{thread.waits_at->value} << lane;
    }
    if (common->kind == Meeting::Kind::ballot) {
      for (Thread& thread : warp) thread.answer = ballot;
    }
    resume(warp);
  }
}

/// Null if the threads have all ended. If they wait at different places, that ends the group.
const Meeting* Group::common_meeting(Threads threads) {
  const Thread* first = nullptr;
  const Meeting* common = nullptr;
  for (const Thread& thread : threads) {
    if (!thread.waits_at) continue;
    if (common == nullptr) {
      first = &thread;
      common = &*thread.waits_at;
    } else if (thread.waits_at->place != common->place) {
      fail(thread, format("thread {} and thread {} wait at {}",
                          runtime::describe_index(global_index_of(*first), rank_),
                          runtime::describe_index(global_index_of(thread), rank_),
                          describe_difference(*common, *thread.waits_at)));
      abandon();
      return nullptr;
    }
  }
  return common;
}

std::uint64_t Group::meet(const Meeting& meeting) {
  Thread& self = *running_;
  self.waits_at = meeting;
  {
    const OutsideKernel outside;
    self.strand->suspend();
  }
  self.waits_at.reset();
  if (is_abandoned_) fail_if_in_kernel({});
  return self.answer;
}

void Group::start(Thread& thread) {
  thread.strand = host_.make_strand();
  running_ = &thread;
  thread.strand->start([this, &thread] {
    std::optional<std::string> cause;
    host_.run(
        [&] { cause = run_thread(entry_, launch_.arguments, global_index_of(thread), this); });
    if (cause) fail(thread, std::move(*cause));
  });
  end_turn(thread);
}

void Group::resume(Threads threads) {
  for (Thread& thread : threads) {
    if (!thread.waits_at) continue;
    running_ = &thread;
    thread.strand->resume();
    end_turn(thread);
  }
}

/// A kernel that never waits needs only one stack.
void Group::end_turn(Thread& thread) {
  if (!thread.waits_at) thread.strand.reset();
}

void Group::fail(const Thread& thread, std::string cause) {
  if (!failure_) failure_ = {global_index_of(thread), std::move(cause)};
}

/// Ends the threads that wait, which frees their strands.
void Group::abandon() {
  is_abandoned_ = true;
  resume(threads_);
}

Extent Group::index_of(const Thread& thread) const {
  return index_at(number_of(thread), {launch_.group[0], launch_.group[1], launch_.group[2]});
}

Extent Group::global_index_of(const Thread& thread) const {
  Extent global = index_of(thread);
  for (std::size_t axis = 0; axis < global.size(); ++axis) {
    global[axis] += index_[axis] * launch_.group[axis];
  }
  return global;
}

}  // namespace kiln::debug
