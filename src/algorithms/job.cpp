#include "kiln/algorithms/detail/job.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/regions/overlap.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::detail {
namespace {

/// The same as a buffer's alignment, so that any element fits and a kernel is compiled once for
/// both kinds.
constexpr std::int64_t scratch_alignment = 256;

std::int64_t count_of(const Shape& extent) {
  return extent.axes[0] * extent.axes[1] * extent.axes[2];
}

/// Whether each row starts where the one before ends.
bool is_dense(const Region& region) {
  std::int64_t step = 1;
  for (std::size_t axis = 0; axis < region.stride.size(); ++axis) {
    if (region.extent.axes[axis] > 1 && region.stride[axis] != step) return false;
    step *= region.extent.axes[axis];
  }
  return true;
}

/// The bytes from the start of the caller's scratch to the first aligned one.
std::int64_t padding_before(const ViewOrigin& origin) {
  const std::uint64_t address = origin.handle + as_unsigned(origin.offset);
  return static_cast<std::int64_t>(-address % scratch_alignment);
}

}  // namespace

Job::Job(const Workspace& on, const char* name)
    : on_(on),
      name_(name),
      tuning_(on.tuning_ != nullptr ? *on.tuning_ : tuning_for(on.queue().device())) {}

bool Job::start() {
  if (!has_started_) {
    has_started_ = true;
    is_rehearsal_ = on_.needed_ != nullptr || on_.scratch_;
    return true;
  }
  if (!is_rehearsal_) return false;

  const std::int64_t needed = taken_ == 0 ? 0 : taken_ + scratch_alignment;  // Wherever it starts.
  if (on_.needed_ != nullptr) {
    *on_.needed_ = std::max(*on_.needed_, needed);
    return false;
  }
  expect(on_.scratch_->size() >= needed,
         "it needs {0} bytes of scratch, and was given {1}. kiln::scratch_bytes tells how many",
         needed, on_.scratch_->size());
  check_alive(region_of(*on_.scratch_));
  is_rehearsal_ = false;
  taken_ = 0;
  return true;
}

ViewOrigin Job::take_scratch(std::int64_t bytes) {
  const std::int64_t start = taken_;
  taken_ += round_up(bytes, scratch_alignment);
  if (is_rehearsal_ || bytes == 0) return {};
  if (!on_.scratch_) {
    pooled_.push_back(on_.queue().allocate_for_overwrite<std::byte>(bytes));
    return ViewAccess::origin(pooled_.back().view());
  }
  const ViewOrigin& origin = ViewAccess::origin(*on_.scratch_);
  return advanced<std::byte>(origin, padding_before(origin) + start);
}

void Job::expect(bool holds, const char* message, std::int64_t first, std::int64_t second) const {
  if (!holds) refuse(runtime::describe_site({message, "", 0}, {first, second}));
}

void Job::refuse(std::string_view reason) const {
  throw InvalidArgument(format("cannot run {}: {}", name_, reason));
}

void Job::check_usable(const Region& region) const {
  check_alive(region);
  expect(!on_.scratch_ || !overlap(region, region_of(*on_.scratch_)),
         "the scratch overlaps an input or an output");
}

void Job::check_result(const Region& region, const char* name) const {
  check_usable(region);
  const std::int64_t count = count_of(region.extent);
  if (count != 1) refuse(format("the {} takes one element, and its view has {}", name, count));
}

std::int64_t Job::expect_extent(const Shape& extent, bool has_long_index) const {
  expect(std::ranges::min(extent.axes) >= 0, "an extent of {0} is negative",
         std::ranges::min(extent.axes));
  expect(has_long_index || extent.axes[0] <= INT32_MAX,
         "an extent of {0} is more than Index1D can hold. Have the function take a LongIndex1D",
         extent.axes[0]);
  std::int64_t count = 0;
  expect(!__builtin_mul_overflow(extent.axes[0] * extent.axes[1], extent.axes[2], &count),
         "the extent has more than 2^63 indices");
  return count;
}

void Job::check_alike(const char* name, const Shape& extent, const char* other_name,
                      const Shape& other) const {
  const bool is_either_flat = extent.rank == 1 || other.rank == 1;
  if (is_either_flat ? count_of(extent) == count_of(other) : extent.axes == other.axes) return;
  refuse(format("the sizes differ: {} for the {}, and {} for the {}",
                runtime::describe_extent(extent), name, runtime::describe_extent(other),
                other_name));
}

bool overlap(const Region& a, const Region& b) { return runtime::share_bytes(a, b); }

bool coincide(const Region& a, const Region& b) {
  return a.origin.handle == b.origin.handle && a.origin.offset == b.origin.offset &&
         a.element_size == b.element_size &&
         ((a.extent.axes == b.extent.axes && a.stride == b.stride) || (is_dense(a) && is_dense(b)));
}

}  // namespace kiln::detail
