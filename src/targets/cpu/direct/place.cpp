#include "targets/cpu/direct/place.hpp"

#include <algorithm>
#include <unordered_map>

namespace kiln::cpu::direct {
namespace {

using ir::Type;

/// All of a scalar's eight bytes move together, whatever it is taken for.
Type moved_type(Type type) {
  return is_vector(type) ? type : is_integer(type) ? Type::i64 : Type::f64;
}

Step frame_access(Kind kind, Type type, Register held, std::int64_t in_frame) {
  Step step{.kind = kind, .type = moved_type(type), .number = in_frame, .base = Base::frame};
  (kind == Kind::load ? step.out : step.in[1]) = held;
  return step;
}

class Placer {
 public:
  Placer(const Routine& routine, const std::vector<Place>& places, const Processor& processor)
      : routine_(routine), places_(places), processor_(processor) {}

  std::vector<Step> run() {
    for (const Step& step : routine_.steps) {
      if (step.kind == Kind::receive || is_dead(step, places_)) continue;
      if (step.kind == Kind::pass) {
        moves_.push_back({routine_.virtuals[step.in[0]], places_[step.in[0]], places_[step.out]});
        continue;
      }
      if (step.kind == Kind::jump) move_all_at_once();
      place(step);
    }
    return std::move(steps_);
  }

 private:
  struct Move {
    Virtual value;
    Place from, to;

    bool reads_what_is_set_by(const Move& other) const {
      return from == other.to &&
             (from.held_in == no_register ||
              is_in_vector_register(value.type) == is_in_vector_register(other.value.type));
    }
  };

  Register spare(Type type, std::size_t number) const {
    return (is_in_vector_register(type) ? processor_.vectors : processor_.integers).spare[number];
  }

  /// Gives the register that has the value, which is `wanted` unless it is in one already.
  Register fetch(const Virtual& value, const Place& place, Register wanted) {
    if (place.held_in != no_register) return place.held_in;
    if (!value.is_constant) {
      steps_.push_back(frame_access(Kind::load, value.type, wanted, place.in_frame));
    } else {
      steps_.push_back({.kind = is_integer(value.type) ? Kind::constant : Kind::load,
                        .type = moved_type(value.type),
                        .out = wanted,
                        .number = value.number,
                        .base = Base::data});
    }
    return wanted;
  }

  void place(Step step) {
    for (std::size_t index = 0; index < step.in.size(); ++index) {
      Register& input = step.in[index];
      if (input == no_register) continue;
      const Virtual& value = routine_.virtuals[input];
      input = fetch(value, places_[input], spare(value.type, index));
    }
    if (step.out == no_register) return steps_.push_back(step);
    const Place& home = places_[step.out];
    step.out = home.held_in != no_register ? home.held_in : spare(step.type, 0);
    steps_.push_back(step);
    if (home.held_in == no_register)
      steps_.push_back(frame_access(Kind::store, step.type, step.out, home.in_frame));
  }

  void perform(const Move& move) {
    const auto& [value, from, to] = move;
    const Register held =
        fetch(value, from, to.held_in != no_register ? to.held_in : spare(value.type, 0));
    if (to.held_in == no_register) {
      steps_.push_back(frame_access(Kind::store, value.type, held, to.in_frame));
    } else if (held != to.held_in) {
      steps_.push_back({.kind = Kind::copy,
                        .type = moved_type(value.type),
                        .out = to.held_in,
                        .in = {held, no_register, no_register}});
    }
  }

  /// A move waits until all that read its destination are done. A spare register breaks a cycle.
  void move_all_at_once() {
    std::erase_if(moves_, [](const Move& move) { return move.from == move.to; });
    const auto is_free = [&](const Move& move) {
      return std::ranges::none_of(
          moves_, [&](const Move& each) { return each.reads_what_is_set_by(move); });
    };
    while (!moves_.empty()) {
      if (const auto ready = std::ranges::find_if(moves_, is_free); ready != moves_.end()) {
        perform(*ready);
        moves_.erase(ready);
        continue;
      }
      Move& first = moves_.front();
      const Place aside{spare(first.value.type, 1)};
      perform({first.value, std::exchange(first.from, aside), aside});
    }
  }

  const Routine& routine_;
  const std::vector<Place>& places_;
  const Processor& processor_;
  std::vector<Step> steps_;
  std::vector<Move> moves_;
};

/// Drops labels that nothing names, a jump to the next step, and one that a branch only skips.
std::vector<Step> with_fewer_jumps(const std::vector<Step>& steps) {
  std::unordered_map<std::int64_t, int> uses;
  for (const Step& step : steps) {
    if (step.kind == Kind::jump || step.kind == Kind::branch) ++uses[step.number];
  }
  std::vector<Step> kept;
  const auto is_label = [](const Step& step) { return step.kind == Kind::label; };
  const auto shorten_before = [&](std::int64_t label) {
    const auto last = std::find_if_not(kept.rbegin(), kept.rend(), is_label);
    if (last == kept.rend() || last->kind != Kind::jump) return;
    const auto branch = last + 1;
    if (last->number != label) {
      if (branch == kept.rend() || branch->kind != Kind::branch || branch->number != label) return;
      branch->number = last->number;
      branch->is_negated = !branch->is_negated;
    }
    --uses[label];
    kept.erase(branch.base());
  };
  for (const Step& step : steps) {
    if (is_label(step)) shorten_before(step.number);
    if (!is_label(step) || uses[step.number] > 0) kept.push_back(step);
  }
  return kept;
}

}  // namespace

std::vector<Step> place_steps(const Routine& routine, const std::vector<Place>& places,
                              Layout& layout, const Processor& processor, bool is_entry) {
  std::array<std::uint32_t, 2> used{};
  for (Register value = 0; value < places.size(); ++value) {
    if (places[value].held_in == no_register) continue;
    used[is_in_vector_register(routine.virtuals[value].type) ? 1 : 0] |= 1U
                                                                         << places[value].held_in;
  }
  std::vector<Step> saves;
  std::vector<Step> restores;
  for (const bool is_vector : {false, true}) {
    const Registers& set = is_vector ? processor.vectors : processor.integers;
    const Type type = is_vector ? layout.vector_type : Type::i64;
    std::uint32_t left = used[is_vector ? 1 : 0] & (is_entry ? set.hosts : UINT32_MAX);
    for (; left != 0; left &= left - 1) {
      const std::int64_t in_frame = layout.add_to_frame(bytes_of(type), bytes_of(type));
      saves.push_back(frame_access(Kind::store, type, std::countr_zero(left), in_frame));
      restores.push_back(frame_access(Kind::load, type, std::countr_zero(left), in_frame));
    }
  }
  std::vector<Step> steps = with_fewer_jumps(Placer(routine, places, processor).run());
  steps.insert(steps.begin(), saves.begin(), saves.end());
  steps.insert(steps.end(), restores.begin(), restores.end());
  return steps;
}

}  // namespace kiln::cpu::direct
