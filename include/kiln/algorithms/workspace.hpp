// Where an algorithm runs, and where its temporary memory comes from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kiln/queue.hpp"

namespace kiln {

namespace detail {
class Job;
struct Tuning;
}  // namespace detail

/// The first argument of every algorithm. It owns nothing, and an accelerator or a stream converts
/// to one.
class Workspace {
 public:
  /// Takes temporary memory from the device's pool.
  Workspace(Queue& queue) : queue_(&queue) {}

  /// Takes it from `scratch`, which no other work may use meanwhile. See scratch_bytes.
  Workspace(Queue& queue, View<std::byte> scratch) : queue_(&queue), scratch_(scratch) {}

  Queue& queue() const { return *queue_; }

 private:
  friend detail::Job;

  Queue* queue_;
  std::optional<View<std::byte>> scratch_;
  std::int64_t* needed_ = nullptr;  ///< If set, algorithms only raise it to their need of scratch.
  const detail::Tuning* tuning_ = nullptr;  ///< If set, it replaces the device's.

  template <class Calls>
  friend std::int64_t scratch_bytes(Workspace on, Calls calls);
};

/// How much scratch is enough for each algorithm that `calls` gives its argument to. None of them
/// runs, and their results are unspecified:
///
///     scratch_bytes(gpu, [&](kiln::Workspace on) { kiln::sort(on, keys); })
template <class Calls>
[[nodiscard]] std::int64_t scratch_bytes(Workspace on, Calls calls) {
  std::int64_t needed = 0;
  on.needed_ = &needed;
  calls(on);
  return needed;
}

}  // namespace kiln
