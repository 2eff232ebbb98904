// One call of an algorithm: its checks, its scratch memory and its launches.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "kiln/algorithms/detail/tuning.hpp"
#include "kiln/algorithms/workspace.hpp"

namespace kiln::detail {

constexpr std::int64_t count_of_parts(std::int64_t size, std::int64_t part) {
  return (size + part - 1) / part;
}

/// Whether some byte is in an element of each.
bool overlap(const Region& a, const Region& b);

/// An algorithm's steps can be rehearsed, which counts their scratch memory and launches nothing.
/// That one mechanism answers scratch_bytes, and refuses too small a scratch before any work.
class Job {
 public:
  /// Calls `steps` with a job, once or twice. `name` is the algorithm's, for errors.
  static void run(const Workspace& on, const char* name, auto steps) {
    for (Job job(on, name); job.start();) steps(job);
  }

  /// For tests and benchmarks. `tuning` must outlive the result.
  static Workspace tuned(Workspace on, const Tuning& tuning) {
    on.tuning_ = &tuning;
    return on;
  }

  const Tuning& tuning() const { return tuning_; }

  /// Throws InvalidArgument, with a message in which {0} and {1} stand for the numbers.
  void expect(bool holds, const char* message, std::int64_t first = 0,
              std::int64_t second = 0) const;

  /// Expects live views of this device, that lie outside the caller's scratch.
  void expect_usable(const auto&... views) const { (check_usable(region_of(views)), ...); }

  /// Expects a usable view of one element.
  void expect_result(const auto& view, const char* name = "result") const {
    check_result(region_of(view), name);
  }

  template <class Count>
  void expect_counts(std::int64_t elements) const {
    static_assert(std::integral<Count>, "a count, a length or a place must be an integer");
    expect(as_unsigned(elements) <= std::numeric_limits<Count>::max(),
           "an integer of {0} bytes cannot count {1} elements", sizeof(Count), elements);
  }

  /// Expects a usable view of one integer that can count `elements`.
  template <class Count>
  void expect_count(const View<Count>& view, const char* name, std::int64_t elements) const {
    expect_result(view, name);
    expect_counts<Count>(elements);
  }

  /// Expects room in an output for as many elements as the input has.
  void expect_room(const auto& out, const auto& in) const {
    expect(out.size() >= in.size(),
           "the output has {0} elements, and needs room for all {1} of the input", out.size(),
           in.size());
  }

  /// Expects no two of an algorithm's outputs to overlap.
  void expect_apart(const auto& output, const auto&... others) const {
    (expect(!overlap(region_of(output), region_of(others)), "two of the outputs overlap"), ...);
    if constexpr (sizeof...(others) > 1) expect_apart(others...);
  }

  /// Expects an extent that a launch would take, and gives its count of indices.
  std::int64_t expect_extent(const Shape& extent, bool has_long_index) const;

  /// Expects a launch to pass the check that would come before it. That sees less of a function
  /// inside an algorithm's kernel.
  void expect_in_bounds(const KernelCall& call) const;

  /// Expects the same extent, or as many elements if one of the two has a single dimension.
  void expect_alike(const char* name, const auto& view, const char* other_name,
                    const auto& other) const {
    check_alike(name, region_of(view).extent, other_name, region_of(other).extent);
  }

  /// Elements that last until the job's work is done. They start out unspecified.
  template <class T>
  View<T> scratch(std::int64_t count) {
    return ViewAccess::make<View<T>>(take_scratch(count * std::int64_t{sizeof(T)}), count);
  }

  template <auto kernel>
  void launch(const auto& extent, const auto&... arguments) {
    if (!is_rehearsal_) on_.queue().template launch<kernel>(extent, arguments...);
  }

  void copy(const auto& from, const auto& to) {
    if (!is_rehearsal_) on_.queue().copy(from, to);
  }

 private:
  Job(const Workspace& on, const char* name);

  /// Whether the steps are to be called again.
  bool start();
  ViewOrigin take_scratch(std::int64_t bytes);
  [[noreturn]] void refuse(std::string_view reason) const;
  void check_alive(const Region& region) const;
  void check_usable(const Region& region) const;
  void check_result(const Region& region, const char* name) const;
  void check_alike(const char* name, const Shape& extent, const char* other_name,
                   const Shape& other) const;

  const Workspace& on_;
  const char* name_;
  Tuning tuning_;
  bool has_started_ = false;
  bool is_rehearsal_ = false;
  std::int64_t taken_ = 0;  ///< Bytes of scratch.
  std::vector<Buffer<std::byte>> pooled_;
};

/// Whether each element of one is at the same address, and of the same size, as its like.
bool coincide(const Region& a, const Region& b);

/// Throws CannotBlock where a page may not wait.
void require_blocking(const char* name, const char* async_form);

/// Waits for the one element that `compute` is given a view of.
template <class T>
T computed(const Workspace& on, const char* name, const char* async_form, auto compute) {
  require_blocking(name, async_form);
  Buffer<T> result = on.queue().allocate_for_overwrite<T>(1);
  compute(result.view());
  return result.download().front();
}

template <class T>
Task<T> only_element(StartWhenAwaited /*tag*/, Task<std::vector<T>> download) {
  const std::vector<T> elements = co_await download;
  co_return elements.front();
}

template <class T>
Task<T> computed_async(const Workspace& on, auto compute) {
  Buffer<T> result = on.queue().allocate_for_overwrite<T>(1);
  compute(result.view());
  return only_element({}, result.download_async());
}

}  // namespace kiln::detail
