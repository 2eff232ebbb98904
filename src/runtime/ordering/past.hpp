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
  /// Merges two pasts, either of which may be null, and one more moment. It leaves out the moments
  /// of `own`, and those that have been awaited and have no fault left to throw.
  static std::shared_ptr<const Past> joined(const Past* first, const Past* second,
                                            const Moment& moment, const Timeline* own);

  bool covers(const Moment& moment) const;

  /// Once the point has been reached, each of these calls the function of Timeline or FaultList
  /// that it is named after, for every moment.
  void pass() const;
  void note_awaited() const;
  void throw_first_fault(const Wait& wait) const;

 private:
  void add(const Moment& moment);

  std::vector<Moment> moments_;
};

/// The streams of a device that have been destroyed. Destroying a stream waits for its work, so any
/// later wait follows that work, and throws its faults. Any thread may use it.
class EndedStreams {
 public:
  void add(const Moment& end, const Past* its_past);
  /// Null if none has left unfinished work or a fault.
  std::shared_ptr<const Past> past();

 private:
  std::mutex mutex_;
  std::shared_ptr<const Past> past_;
};

}  // namespace kiln::runtime
