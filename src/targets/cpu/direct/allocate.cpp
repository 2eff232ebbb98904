#include "targets/cpu/direct/allocate.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

namespace kiln::cpu::direct {
namespace {

/// Step n reads its inputs at the time 2n, and writes its output at 2n + 1.
using Time = std::uint32_t;

/// Times, by their first, with the first after each. They do not overlap.
struct Spans : std::map<Time, Time> {
  bool overlaps(const Spans& fewer) const {
    return std::ranges::any_of(fewer, [&](const auto& span) {
      const auto later = lower_bound(span.second);
      return later != begin() && std::prev(later)->second > span.first;
    });
  }
};

/// Values that are to have one place.
struct Bundle {
  Spans spans;
  double uses = 0;  ///< Each counts for more the deeper it is in loops.
  Time length = 0;
  Register joined_to = no_register;
};

class Allocator {
 public:
  Allocator(const Routine& routine, Layout& layout)
      : routine_(routine),
        layout_(layout),
        bundles_(routine.virtuals.size()),
        places_(routine.virtuals.size()) {}

  std::vector<Place> run(const Processor& processor) {
    find_lives(find_needed());
    for (const Step& step : routine_.steps) {
      if (step.kind == Kind::pass) join(step.out, step.in[0]);
    }
    // An instruction that multiplies and adds overwrites what it adds to.
    for (const Step& step : routine_.steps) {
      if (step.op == ir::Op::fma) join(step.out, step.in[2]);
    }
    assign_frame(assign_registers(processor));
    for (Register value = 0; value < places_.size(); ++value)
      places_[value] = places_[leader(value)];
    return std::move(places_);
  }

 private:
  /// What a `repeat` passes counts as needed, since its receiver's uses are not known by then.
  std::vector<bool> find_needed() const {
    std::vector<bool> is_needed(routine_.virtuals.size());
    std::vector<bool> is_settled(routine_.virtuals.size());
    for (const Step& step : routine_.steps | std::views::reverse) {
      if (step.kind == Kind::receive) is_settled[step.out] = true;
      if (step.has_effect && step.out != no_register) is_needed[step.out] = true;
      const bool repeats = step.kind == Kind::pass && !is_settled[step.out];
      if (step.out != no_register && !is_needed[step.out] && !repeats) continue;
      for (const Register input : step.in) {
        if (input != no_register) is_needed[input] = true;
      }
    }
    return is_needed;
  }

  /// A value that a loop uses, and does not make, lives until the loop's end.
  void find_lives(const std::vector<bool>& is_needed) {
    std::vector<std::pair<Time, Time>> lives(routine_.virtuals.size());
    std::vector<Routine::Loop> around;
    auto next_loop = routine_.loops.begin();
    for (Time index = 0; index < routine_.steps.size(); ++index) {
      while (!around.empty() && around.back().end <= index) around.pop_back();
      if (next_loop != routine_.loops.end() && next_loop->first == index)
        around.push_back(*next_loop++);
      const Step& step = routine_.steps[index];
      if (step.out != no_register && !is_needed[step.out]) continue;
      const auto weight = static_cast<double>(1 << 3 * std::min<std::size_t>(around.size(), 8));
      for (const Register input : step.in) {
        if (input == no_register || routine_.virtuals[input].is_constant) continue;
        auto& [first, end] = lives[input];
        const auto loop = std::ranges::find_if(
            around, [born = first](const Routine::Loop& each) { return 2 * each.first > born; });
        end = std::max(end, loop != around.end() ? 2 * loop->end : 2 * index + 1);
        bundles_[input].uses += weight;
      }
      if (step.out == no_register) continue;
      bundles_[step.out].uses += weight;
      if (step.kind != Kind::pass) lives[step.out] = {2 * index + 1, 2 * index + 2};
    }
    for (Register value = 0; value < lives.size(); ++value) {
      bundles_[value].length = lives[value].second - lives[value].first;
      if (bundles_[value].length > 0) bundles_[value].spans.insert(lives[value]);
    }
  }

  Register leader(Register value) const {
    while (bundles_[value].joined_to != no_register) value = bundles_[value].joined_to;
    return value;
  }

  void join(Register first, Register second) {
    first = leader(first);
    second = leader(second);
    if (bundles_[first].spans.size() < bundles_[second].spans.size()) std::swap(first, second);
    Bundle& larger = bundles_[first];
    Bundle& smaller = bundles_[second];
    if (smaller.spans.empty() || larger.spans.overlaps(smaller.spans)) return;
    larger.spans.merge(smaller.spans);
    larger.uses += smaller.uses;
    larger.length += smaller.length;
    smaller.joined_to = first;
  }

  /// Returns the bundles that get none.
  std::vector<Register> assign_registers(const Processor& processor) {
    std::multimap<double, Register, std::greater<>> by_worth;
    for (Register value = 0; value < bundles_.size(); ++value) {
      const Bundle& bundle = bundles_[value];
      if (!bundle.spans.empty()) by_worth.emplace(bundle.uses / bundle.length, value);
    }
    std::array<std::array<Spans, 32>, 2> taken;
    std::vector<Register> left_over;
    for (const auto& [worth, value] : by_worth) {
      const bool is_vector = is_in_vector_register(routine_.virtuals[value].type);
      const Spans& spans = bundles_[value].spans;
      auto& of_set = taken[is_vector ? 1 : 0];
      std::uint32_t usable = (is_vector ? processor.vectors : processor.integers).usable;
      while (usable != 0 && of_set[std::countr_zero(usable)].overlaps(spans)) usable &= usable - 1;
      if (usable == 0) {
        left_over.push_back(value);
        continue;
      }
      places_[value].held_in = std::countr_zero(usable);
      of_set[places_[value].held_in].insert(spans.begin(), spans.end());
    }
    return left_over;
  }

  /// A part of the frame serves again once its bundle's last value is dead.
  void assign_frame(const std::vector<Register>& values) {
    std::multimap<Time, Register> by_start;
    for (const Register value : values)
      by_start.emplace(bundles_[value].spans.begin()->first, value);
    std::map<unsigned, std::multimap<Time, std::int64_t>> by_size_and_end;
    for (const auto& [start, value] : by_start) {
      const unsigned bytes = std::max(bytes_of(routine_.virtuals[value].type), 8U);
      auto& parts = by_size_and_end[bytes];
      const bool has_free_part = !parts.empty() && parts.begin()->first <= start;
      places_[value].in_frame = has_free_part ? parts.extract(parts.begin()).mapped()
                                              : layout_.add_to_frame(bytes, bytes);
      parts.emplace(bundles_[value].spans.rbegin()->second, places_[value].in_frame);
    }
  }

  const Routine& routine_;
  Layout& layout_;
  std::vector<Bundle> bundles_;  ///< By the Virtual that leads each.
  std::vector<Place> places_;
};

}  // namespace

std::vector<Place> allocate_registers(const Routine& routine, Layout& layout,
                                      const Processor& processor) {
  return Allocator(routine, layout).run(processor);
}

}  // namespace kiln::cpu::direct
