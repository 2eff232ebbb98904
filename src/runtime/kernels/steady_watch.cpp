#include "runtime/kernels/steady_watch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kiln::runtime {
namespace {

// A value is steady after two large launches, or sixteen small ones.
constexpr std::int64_t large_launch = 1 << 16;
constexpr std::uint64_t weight_of_large = 8;
constexpr std::uint64_t steady_weight = 16;

}  // namespace

SteadyWatch::SteadyWatch(std::span<const targets::Wish> wishes, Settings settings)
    : wishes_(wishes.begin(),
              wishes.begin() + std::min<std::ptrdiff_t>(std::ssize(wishes), most_wishes)),
      settings_(settings),
      recent_(wishes_.size()) {}

std::uint64_t SteadyWatch::Recent::add(std::uint64_t value, std::uint64_t weight) {
  const auto found = std::ranges::find(entries_.begin(), entries_.end() - 1, value, &Entry::value);
  const Entry entry{value, (found->value == value ? found->weight : 0) + weight};
  std::move_backward(entries_.begin(), found, found + 1);
  entries_.front() = entry;
  return entry.weight;
}

bool SteadyWatch::Attempt::suits(const Values& launched) const {
  for (WishSet left = known; left != 0; left &= left - 1) {
    const auto wish = static_cast<std::size_t>(std::countr_zero(left));
    if (values[wish] != launched[wish]) return false;
  }
  return true;
}

SteadyWatch::Answer SteadyWatch::observe(const Values& values, std::int64_t threads) {
  const std::lock_guard lock(mutex_);
  // Each variant takes longer to earn, so a value that changes every few launches gets only a few.
  const std::uint64_t rank = attempts_.size() + 1;
  const std::uint64_t needed = settings_.is_eager ? 0 : steady_weight * rank * rank;
  WishSet steady = 0;
  for (std::size_t wish = 0; wish < wishes_.size(); ++wish) {
    const std::optional<std::uint64_t>& value = values[wish];
    if (value &&
        recent_[wish].add(*value, threads >= large_launch ? weight_of_large : 1) >= needed) {
      steady |= WishSet{1} << wish;
    }
  }

  Answer answer;
  int most_known = 0;
  bool is_new = steady != 0;
  for (const Attempt& attempt : attempts_) {
    if (!attempt.suits(values)) continue;
    is_new &= (steady & ~attempt.known) != 0;
    if (attempt.variant == nullptr || std::popcount(attempt.known) <= most_known) continue;
    most_known = std::popcount(attempt.known);
    answer.variant = attempt.variant;
  }
  if (is_new && pending_ == 0 && std::cmp_less(attempts_.size(), settings_.most_variants)) {
    answer.request = request(steady, values);
  }
  return answer;
}

SteadyWatch::Request SteadyWatch::request(WishSet wanted, const Values& values) {
  Request result{attempts_.size(), {}};
  for (std::size_t wish = 0; wish < wishes_.size(); ++wish) {
    if ((wanted >> wish & 1) != 0)
      result.values.push_back({wishes_[wish], values[wish].value_or(0)});
  }
  attempts_.push_back({wanted, values});
  ++pending_;
  return result;
}

void SteadyWatch::deliver(std::size_t number, Variant* variant) {
  const std::lock_guard lock(mutex_);
  attempts_[number].variant = variant;
  --pending_;
}

}  // namespace kiln::runtime
