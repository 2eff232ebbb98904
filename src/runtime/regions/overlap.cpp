#include "runtime/regions/overlap.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/regions/copy_plan.hpp"
#include "support/bits.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::runtime {
namespace {

using detail::Region;

std::int64_t element_bytes(const Region& region) {
  return static_cast<std::int64_t>(region.element_size);
}

std::int64_t end_of(const Region& region) {
  return region.origin.offset + span_of(region.extent.axes, region.stride) * element_bytes(region);
}

/// Any multiple of `step`, up to `most` of them.
struct Term {
  std::int64_t step;
  std::int64_t most;
};

/// Whether one multiple from each term can add up to `sum`. The terms start with the longest step.
/// Axes that nest, as those of one matrix do, leave one or two choices at each.
bool can_add_up(std::span<const Term> terms, std::int64_t sum) {
  if (terms.empty()) return sum == 0;
  const auto [step, most] = terms.front();
  std::int64_t divisor = step;
  std::int64_t rest = 0;
  for (const Term& term : terms.subspan(1)) {
    divisor = std::gcd(divisor, term.step);
    rest += term.step * term.most;
  }
  if (sum % divisor != 0) return false;
  const std::int64_t fewest = divide_rounding_up(std::max<std::int64_t>(sum - rest, 0), step);
  for (std::int64_t count = std::min(most, sum / step); count >= fewest; --count) {
    if (can_add_up(terms.subspan(1), sum - count * step)) return true;
  }
  return false;
}

}  // namespace

bool spans_overlap(const Region& a, const Region& b) {
  const auto is_empty = [](const Region& region) {
    return std::ranges::min(region.extent.axes) == 0;
  };
  return a.origin.handle == b.origin.handle && !is_empty(a) && !is_empty(b) &&
         a.origin.offset < end_of(b) && b.origin.offset < end_of(a);
}

/// A byte is in both if steps on from the start of `a` meet steps back from the end of `b`.
bool share_bytes(const Region& a, const Region& b) {
  if (!spans_overlap(a, b)) return false;
  std::vector<Term> terms;
  const auto add = [&](Term term) {
    if (term.step == 0 || term.most == 0) return;
    const auto like = std::ranges::find(terms, term.step, &Term::step);
    like == terms.end() ? terms.push_back(term) : void(like->most += term.most);
  };
  for (const Region* region : {&a, &b}) {
    add({1, element_bytes(*region) - 1});
    for (std::size_t axis = 0; axis < region->stride.size(); ++axis) {
      add({region->stride[axis] * element_bytes(*region), region->extent.axes[axis] - 1});
    }
  }
  insertion_sort(terms, [](const Term& term) { return -term.step; });
  return can_add_up(terms, end_of(b) - 1 - a.origin.offset);
}

}  // namespace kiln::runtime
