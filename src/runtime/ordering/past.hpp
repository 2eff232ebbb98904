#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/ordering/timeline.hpp"

namespace kiln::runtime {

/// The work of other streams that some point follows, directly or not: a vector clock. It never
/// changes, so points share it.
class Past {
 public:
  /// Either past may be null. The result has no moment of `own`, nor any that is over and done
  /// with.
  static std::shared_ptr<const Past> joined(const Past* first, const Past* second,
                                            const Moment& moment, const Timeline* own);

  bool covers(const Moment& moment) const;

  /// These are for when the point has been reached. They do for each moment what Timeline and
  /// FaultList do.
  void pass() const;
  void note_awaited() const;
  void throw_first_fault(const Wait& wait) const;

 private:
  void add(const Moment& moment);

  std::vector<Moment> moments_;
};

/// The streams of a device that have been destroyed. That waits for their work, so any later wait
/// follows it, and is where their faults go. Any thread may use it.
class EndedStreams {
 public:
  void add(const Moment& end, const Past* its_past);
  /// Null if there is nothing to tell.
  std::shared_ptr<const Past> past();

 private:
  std::mutex mutex_;
  std::shared_ptr<const Past> past_;
};

}  // namespace kiln::runtime
