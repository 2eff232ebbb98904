#include "frontend/accesses/outline.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "frontend/accesses/last_iteration.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/markers.hpp"
#include "kiln/detail/intrinsics.hpp"

namespace kiln::frontend {
namespace {

using namespace ir;
using Number = Formula::Number;

/// Nested loops are walked more than once each. Past this many instructions the rest is left out.
constexpr int most_steps = 20'000;

/// What is known of a value. An integer may have a formula. A pointer, or a view's handle, may have
/// a base, and a formula for its distance in bytes from the start of that.
struct Known {
  static constexpr std::uint32_t arguments = UINT32_MAX;

  std::optional<Number> formula{};
  /// The buffer of the view with that number, or `arguments`.
  std::optional<std::uint32_t> base{};

  bool is_integer() const { return formula && !base; }
};

/// A thread can be here only if `condition` holds. With no `doubts`, it then is. Those are the
/// branches on the way that depend on data.
struct Path {
  Number condition;
  int doubts = 0;
};

/// A way out of a region, other than by a trap that data decides on.
struct Jump {
  Op op;
  InstructionId target;  ///< None if it leaves the function.
  Path path;
  std::vector<Known> values{};
};

using Jumps = std::vector<Jump>;

class Outline {
 public:
  Outline(const Symbols& symbols, const ArgumentLayout& layout, Formulas& formulas)
      : symbols_(symbols), module_(symbols.module()), layout_(layout), formulas_(formulas) {}

  std::vector<Action> run() {
    walk_function(module_.entry, {}, {formulas_.boolean(true)});
    return std::move(actions_);
  }

 private:
  struct Frame {
    FunctionId id;
    const Function* function = nullptr;
    std::map<Value, Known> values{};
  };

  const Function& function() const { return *frame_.function; }

  Known known(Value value) {
    const auto constant = function().constant(value);
    if (!constant) return frame_.values[value];
    if (is_float(constant->type) || constant->type == Type::ptr) return {};
    return {formulas_.constant(*constant)};
  }

  std::vector<Known> known(const Values& values) {
    std::vector<Known> all;
    for (const Value value : values) all.push_back(known(value));
    return all;
  }

  void bind(const Values& values, std::vector<Known> facts) {
    facts.resize(values.size());
    for (std::size_t index = 0; index < facts.size(); ++index) {
      frame_.values[values[index]] = facts[index];
    }
  }

  // --- Control -----------------------------------------------------------------------------------

  Jumps walk_function(FunctionId id, std::vector<Known> arguments, Path path) {
    const Function& callee = module_.functions[id];
    Frame outer = std::exchange(frame_, {id, &callee});
    bind(callee.parameters, std::move(arguments));
    Jumps jumps = walk(callee.body, path);
    frame_ = std::move(outer);
    return jumps;
  }

  Jumps walk(const Region& region, Path path) {
    Jumps jumps;
    for (const InstructionId id : region) {
      const Instruction& instruction = function().instructions[id];
      if (++steps_ > most_steps) {
        jumps.push_back({Op::trap, {}, {path.condition, path.doubts + 1}});
        break;
      }
      if (is_terminator(instruction.op)) {
        const InstructionId target =
            is_jump(instruction.op) ? instruction.target() : InstructionId{};
        jumps.push_back({instruction.op, target, path, known(instruction.operands)});
      } else if (is_construct(instruction.op) || instruction.op == Op::call) {
        std::ranges::move(join(instruction, walk_inside(instruction, path), path),
                          std::back_inserter(jumps));
      } else {
        if (is_access(instruction.op)) note_access(instruction, path);
        bind(instruction.results, evaluate(instruction));
      }
    }
    return jumps;
  }

  Jumps walk_inside(const Instruction& instruction, Path path) {
    switch (instruction.op) {
      case Op::call: return walk_call(instruction, path);
      case Op::loop: return walk_loop(instruction, path);
      case Op::block: return walk(instruction.regions[0], path);
      default: return walk_branch(instruction, path);
    }
  }

  /// Gives a construct or call its results, and moves `path` past it. Returns the jumps that go on.
  Jumps join(const Instruction& construct, Jumps jumps, Path& path) {
    Jumps ending;
    Jumps leaving;
    for (Jump& jump : jumps)
      (jump.target == construct.id ? ending : leaving).push_back(std::move(jump));
    std::vector<Known> results;
    results.reserve(construct.results.size());
    for (std::size_t index = 0; index < construct.results.size(); ++index) {
      results.push_back(chosen(ending, index, path.doubts));
    }
    bind(construct.results, std::move(results));

    const int doubts = path.doubts;
    for (const Jump& jump : leaving) {
      if (jump.path.doubts > doubts) {
        path.doubts = doubts + 1;
      } else {
        path.condition = formulas_.both(path.condition, formulas_.negation(jump.path.condition));
      }
    }
    return leaving;
  }

  /// One of the values that whichever of `jumps` is taken passes on.
  Known chosen(std::span<const Jump> jumps, std::size_t index, int doubts) {
    const auto value_of = [&](const Jump& jump) {
      return index < jump.values.size() ? jump.values[index] : Known{};
    };
    if (jumps.empty()) return {};
    Known result = value_of(jumps.back());
    for (const Jump& jump : llvm::drop_begin(llvm::reverse(jumps))) {
      result = select(jump.path.doubts == doubts ? Known{jump.path.condition} : Known{},
                      value_of(jump), result);
    }
    return result;
  }

  Jumps walk_call(const Instruction& call, Path path) {
    const Function& callee = module_.functions[call.callee()];
    if (callee.is_declaration()) {
      note_builtin(call, callee.name, path);
      return {};
    }
    Jumps jumps = walk_function(call.callee(), known(call.operands), path);
    for (Jump& jump : jumps) {
      if (jump.op == Op::ret) jump.target = call.id;
    }
    return jumps;
  }

  Jumps walk_branch(const Instruction& branch, Path path) {
    const Known selector = known(branch.operands[0]);
    Jumps jumps;
    const auto enter = [&](const Region& region, Path inner) {
      std::ranges::move(walk(region, inner), std::back_inserter(jumps));
    };
    for (std::size_t side = 0; branch.op == Op::if_else && side < 2; ++side) {
      // A thread is taken to pass a check, and any test of data on which it could only fail.
      const Instruction* trap = certain_trap(branch.regions[side]);
      if (trap == nullptr || (selector.is_integer() && !is_check(origin(*trap)))) continue;
      if (selector.is_integer()) note_check(branch.regions[side], narrowed(path, branch, side));
      enter(branch.regions[1 - side], path);
      return jumps;
    }
    for (std::size_t index = 0; index < branch.regions.size(); ++index) {
      enter(branch.regions[index], narrowed(path, branch, index));
    }
    return jumps;
  }

  const Instruction* certain_trap(const Region& region) const {
    const auto is_construct_at = [&](InstructionId id) {
      return is_construct(function().instructions[id].op);
    };
    const Instruction& last = function().instructions[region.back()];
    return last.op == Op::trap && std::ranges::none_of(region, is_construct_at) ? &last : nullptr;
  }

  Path narrowed(Path path, const Instruction& branch, std::size_t region) {
    const Known selector = known(branch.operands[0]);
    if (!selector.formula || selector.base) return {path.condition, path.doubts + 1};
    const bool is_last = region + 1 == branch.regions.size();
    Number matches = branch.op == Op::if_else ? *selector.formula : formulas_.boolean(false);
    for (const Case& entry : branch.cases) {
      if ((entry.region == region) == is_last) continue;
      const Number value = formulas_.constant({Type::i32, entry.value});
      matches = formulas_.either(matches, formulas_.compare(Op::eq, *selector.formula, value));
    }
    return {formulas_.both(path.condition, is_last ? formulas_.negation(matches) : matches),
            path.doubts};
  }

  /// Each iteration is assumed to end. How the last one ends is known only for a counted loop.
  Jumps walk_loop(const Instruction& loop, Path path) {
    const std::vector<Known> initial = known(loop.operands);
    bind(loop.parameters(), initial);
    walk(loop.regions[0], path);
    const Path last = bind_later_iteration(loop, initial, path);
    Jumps jumps = walk(loop.regions[0], last);
    std::erase_if(jumps, [&](const Jump& jump) { return is_repeat_of(loop, jump); });

    const auto has_formula = [](const Known& value) { return value.formula.has_value(); };
    if (jumps.size() == 1 && jumps[0].path.doubts == path.doubts &&
        std::ranges::any_of(jumps[0].values, has_formula)) {
      // A thread whose counter wraps around is followed no further.
      const Number wraps = formulas_.both(path.condition, formulas_.negation(last.condition));
      return {jumps[0], {Op::trap, {}, {wraps, path.doubts}}};
    }
    std::erase_if(jumps, [&](const Jump& jump) { return jump.target == loop.id; });
    for (Jump& jump : jumps) jump = {jump.op, jump.target, {path.condition, path.doubts + 1}};
    return jumps;
  }

  static bool is_repeat_of(const Instruction& loop, const Jump& jump) {
    return jump.op == Op::repeat && jump.target == loop.id;
  }

  /// Gives the parameters their values in the last iteration, or else those that they have in any.
  Path bind_later_iteration(const Instruction& loop, const std::vector<Known>& initial, Path path) {
    std::vector<Known> values = initial;
    for (Known& value : values) {
      if (value.formula) value.formula = formulas_.symbol(formulas_[*value.formula].type);
    }
    bind(loop.parameters(), values);
    const std::size_t action_count = actions_.size();
    const Jumps jumps = walk(loop.regions[0], {formulas_.boolean(true)});
    actions_.resize(action_count);

    const auto repeats = [&](const Jump& jump) { return is_repeat_of(loop, jump); };
    const auto repeat = std::ranges::find_if(jumps, repeats);
    const bool repeats_once = std::ranges::count_if(jumps, repeats) == 1;
    std::vector<Counter> counters;
    std::vector<std::size_t> positions;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Known next = repeats_once ? repeat->values[index] : Known{};
      const std::optional<Number> symbol = std::exchange(values[index].formula, std::nullopt);
      if (next.base != values[index].base) values[index].base.reset();
      const auto& first = initial[index].formula;
      if (!first || !symbol || !next.formula || next.base != initial[index].base) continue;
      if (!is_integer(formulas_[*first].type)) continue;
      if (const auto step = Counter::step_to(formulas_, *symbol, *next.formula)) {
        counters.push_back({*symbol, *first, *step});
        positions.push_back(index);
      }
    }

    const auto last = repeats_once && repeat->path.doubts == 0
                          ? find_last_iteration(formulas_, repeat->path.condition, counters)
                          : std::nullopt;
    for (std::size_t index = 0; last && index < counters.size(); ++index) {
      values[positions[index]].formula = counters[index].in_iteration(formulas_, last->number);
    }
    bind(loop.parameters(), values);
    if (!last) return {path.condition, path.doubts + 1};
    return {formulas_.both(path.condition, last->is_valid), path.doubts};
  }

  // --- Values ------------------------------------------------------------------------------------

  std::vector<Known> evaluate(const Instruction& instruction) {
    if (instruction.results.size() != 1) return {};
    const Type type = function().type(instruction.result());
    const std::vector<Known> in = known(instruction.operands);
    switch (instruction.op) {
      case Op::launch_index:
      case Op::thread_index:
      case Op::group_index:
      case Op::group_size:
      case Op::group_count: return {{formulas_.place(instruction.op, type, instruction.axis())}};
      case Op::address:
        if (module_.variables[instruction.variable()].space != Space::arguments) return {};
        return {{formulas_.i64(0), Known::arguments}};
      case Op::offset:
        if (!in[0].base || !in[0].formula || !in[1].formula || in[1].base)
          return {{{}, in[0].base}};
        return {{formulas_.op(Op::add, *in[0].formula, *in[1].formula), in[0].base}};
      case Op::load: return {read_argument(in[0], type, function().accessed_bytes(instruction))};
      case Op::select: return {select(in[0], in[1], in[2])};
      case Op::bitcast: return {in[0].base && !is_float(type) ? in[0] : Known{}};
      default: return {compute(instruction.op, type, in)};
    }
  }

  Known compute(Op op, Type type, const std::vector<Known>& in) {
    if (!is_pure(op) || in.empty() || is_float(type) || type == Type::ptr) return {};
    // Of two pointers into one buffer, only the distance and the order are known.
    const bool relates_pointers =
        in.size() == 2 && in[0].base && in[0].base == in[1].base &&
        (op == Op::sub || op == Op::eq || op == Op::ne || op == Op::ult || op == Op::ule);
    std::vector<Number> operands;
    for (const Known& value : in) {
      if (!value.formula || (value.base && !relates_pointers)) return {};
      operands.push_back(*value.formula);
    }
    if (relates_pointers && (op == Op::ult || op == Op::ule))
      op = op == Op::ult ? Op::slt : Op::sle;
    return {formulas_.op(op, type, operands)};
  }

  Known select(const Known& condition, const Known& yes, const Known& no) {
    if (yes.base != no.base) return {};
    if (yes.formula == no.formula) return yes;
    if (!condition.formula || !yes.formula || !no.formula) return {{}, yes.base};
    const Type type = formulas_[*yes.formula].type;
    return {formulas_.op(Op::select, type, {*condition.formula, *yes.formula, *no.formula}),
            yes.base};
  }

  /// The host reads the arguments before they are bound. So a handle stands for the start of its
  /// buffer, and the view's offset is still there to be added.
  Known read_argument(const Known& pointer, Type type, std::uint32_t bytes) {
    const auto offset = pointer.base == Known::arguments && pointer.formula
                            ? formulas_.constant_of(*pointer.formula)
                            : std::nullopt;
    if (!offset || !is_integer(type) ||
        offset->bits > layout_.size - std::min(bytes, layout_.size)) {
      return {};
    }
    for (std::uint32_t view = 0; view < layout_.views.size(); ++view) {
      const std::uint64_t handle = layout_.views[view];
      if (offset->bits == handle && type == Type::i64) return {formulas_.i64(0), view};
      if (offset->bits < handle + sizeof(std::uint64_t) && handle < offset->bits + bytes) return {};
    }
    return {formulas_.argument(type, offset->bits, static_cast<std::uint8_t>(bytes))};
  }

  // --- Actions -----------------------------------------------------------------------------------

  const llvm::Instruction& origin(const Instruction& instruction) const {
    return symbols_.origin(frame_.id, instruction.id);
  }

  Site site_of(const Instruction& instruction) const {
    const frontend::Frame place = user_frame(call_chain(origin(instruction)));
    return {"", place.file, place.line};
  }

  void note_access(const Instruction& access, Path path) {
    using Kind = Action::Kind;
    const Kind kind = !changes_memory(access)  ? Kind::read
                      : access.op == Op::store ? Kind::write
                                               : Kind::atomic_update;
    // An atomic load does not conflict with other queues' atomic updates, nor they with each other.
    if (kind == Kind::read && access.op != Op::load) return;
    note_access(access, kind, known(access.operands[0]), function().accessed_bytes(access), path);
  }

  void note_builtin(const Instruction& call, std::string_view name, Path path) {
    if (name != "memcpy" && name != "memmove" && name != "memset") return;
    note_access(call, Action::Kind::write, {{}, known(call.operands[0]).base}, 1, path);
    note_access(call, Action::Kind::read, {{}, known(call.operands[1]).base}, 1, path);
  }

  void note_access(const Instruction& access, Action::Kind kind, const Known& pointer,
                   std::uint32_t bytes, Path path) {
    if (!pointer.base || *pointer.base == Known::arguments) return;
    const std::uint32_t start = layout_.views[*pointer.base] + offsetof(detail::ViewOrigin, offset);
    actions_.push_back({.kind = kind,
                        .condition = path.condition,
                        .is_certain = pointer.formula && path.doubts == 0,
                        .view = *pointer.base,
                        .position = pointer.formula.value_or(
                            formulas_.argument(Type::i64, start, sizeof(std::int64_t))),
                        .bytes = pointer.formula ? bytes : 1});
    if (actions_.back().is_certain) actions_.back().site = site_of(access);
  }

  void note_check(const Region& failure, Path path) {
    const std::size_t action_count = actions_.size();
    const std::vector<Known> numbers = walk(failure, path).back().values;
    actions_.resize(action_count);
    if (path.doubts != 0 || numbers.size() != 2) return;
    const auto& [index, limit] = std::pair(numbers[0], numbers[1]);
    if (!index.formula || !limit.formula || index.base || limit.base) return;
    actions_.push_back({.kind = Action::Kind::failed_check,
                        .condition = path.condition,
                        .is_certain = true,
                        .operands = {*index.formula, *limit.formula},
                        .site = module_.sites[function().instructions[failure.back()].site()]});
  }

  const Symbols& symbols_;
  const Module& module_;
  const ArgumentLayout& layout_;
  Formulas& formulas_;
  Frame frame_;
  std::vector<Action> actions_;
  int steps_ = 0;
};

}  // namespace

std::vector<Action> run_in_outline(const Symbols& symbols, const ArgumentLayout& layout,
                                   Formulas& formulas) {
  return Outline(symbols, layout, formulas).run();
}

}  // namespace kiln::frontend
