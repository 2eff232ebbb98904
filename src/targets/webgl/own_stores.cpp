#include "targets/webgl/own_stores.hpp"

#include <algorithm>

#include "ir/evaluate.hpp"
#include "passes/analysis/access_order.hpp"
#include "passes/analysis/divergence.hpp"
#include "passes/lower/memory/words.hpp"

namespace kiln::webgl {

using namespace ir;

namespace {

/// A thread runs again for each word that it stores, so these bound what gathering may cost.
constexpr std::int64_t most_words_of_light_thread = 4;
constexpr std::int64_t most_words_of_heavy_thread = 2;
constexpr std::int64_t most_fragments_per_thread = 16;
constexpr std::int64_t negligible_fragments = 1 << 14;

/// No buffer is longer, and an index within this of zero is the same with its mask or past the end.
constexpr std::int64_t farthest_word = 1 << 28;

/// Less any mask, which matters only to an index that looks far out of bounds without it.
Value index_of(const Function& entry, const Instruction& access) {
  const Value index = entry.definition(access.operands[0])->operands[1];
  const Instruction* masking = entry.definition(index, Op::bit_and);
  const Constant mask{Type::i32, passes::word_index_mask};
  return masking && entry.constant(masking->operands[1]) == mask ? masking->operands[0] : index;
}

/// As a polynomial in the thread's index, whose coefficients the host can work out.
enum Degree : std::uint8_t { uniform, affine, other };

struct DegreeRules {
  using Fact = Degree;
  static constexpr Degree varying = other;
  static constexpr bool trusts_equal_values = false;
  static bool is_uniform(Degree degree) { return degree == uniform; }
  static Degree join(Degree /*a*/, Degree /*b*/) { return other; }  // The host follows no jumps.

  Degree derive(const Instruction& instruction,
                const passes::Divergence<DegreeRules>& degree) const {
    const Values& in = instruction.operands;
    switch (instruction.op) {
      case Op::launch_index: return affine;
      case Op::load:
        return instruction.attributes.space == Space::arguments &&
                       entry.constant(index_of(entry, instruction))
                   ? uniform
                   : other;
      case Op::add:
      case Op::sub: return std::max(degree[in[0]], degree[in[1]]);
      case Op::mul: return static_cast<Degree>(std::min<int>(degree[in[0]] + degree[in[1]], other));
      case Op::shl: return degree[in[1]] == uniform ? degree[in[0]] : other;
      default:
        // The host must get the same as the device, which only integers promise.
        const auto is_plain = [&](Value value) {
          return degree[value] == uniform && !is_float(entry.type(value));
        };
        return is_pure(instruction.op) && !in.empty() && std::ranges::all_of(in, is_plain) ? uniform
                                                                                           : other;
    }
  }

  const Function& entry;
};

}  // namespace

class OwnStores::Finder {
 public:
  Finder(const Module& module, const shader::MemoryLayout& layout)
      : module_(module),
        entry_(module.functions[module.entry]),
        layout_(layout),
        order_(module),
        degrees_(entry_),
        terms_(entry_.values) {
    degrees_.solve({entry_});
  }

  std::optional<OwnStores> run() {
    for (const FunctionId id : module_.functions.handles()) {
      if (id != module_.entry && touches_written_buffer(module_.functions[id])) return {};
    }
    if (!visit(entry_.body, false) || result_.stores_.empty()) return {};
    const bool is_heavy = entry_.contains(Op::loop) || module_.functions.size() > 1;
    result_.most_words_ = is_heavy ? most_words_of_heavy_thread : most_words_of_light_thread;
    return std::move(result_);
  }

 private:
  bool touches_written_buffer(const Function& function) const {
    bool found = false;
    function.walk([&](const Instruction& access) {
      found |= is_access(access.op) && access.attributes.space == Space::buffer &&
               layout_.uses[passes::accessed_variable(function, access)].is_written;
    });
    return found;
  }

  bool visit(const Region& region, bool is_in_loop) {
    return std::ranges::all_of(region, [&](InstructionId id) {
      const Instruction& instruction = entry_.instructions[id];
      if (is_access(instruction.op) && instruction.attributes.space == Space::buffer) {
        return visit_access(instruction, is_in_loop);
      }
      return std::ranges::all_of(instruction.regions, [&](const Region& inner) {
        return visit(inner, is_in_loop || instruction.op == Op::loop);
      });
    });
  }

  bool visit_access(const Instruction& access, bool is_in_loop) {
    const VariableId buffer = passes::accessed_variable(entry_, access);
    if (access.op == Op::load) return !order_.may_be_written_before(buffer, access.id);
    if (access.op != Op::store || is_in_loop || degrees_[index_of(entry_, access)] != affine)
      return false;
    result_.stores_.push_back({layout_.places[buffer], term_of(index_of(entry_, access))});
    return true;
  }

  std::uint32_t term_of(Value value) {
    if (const auto known = terms_[value]) return *known;
    Term term{Op::unreachable, entry_.type(value), {}};
    if (const auto constant = entry_.constant(value)) term.bits = constant->bits;
    if (const Instruction* step = entry_.definition(value)) {
      term.op = step->op;
      term.axis = step->axis();
      for (const Value operand :
           step->op == Op::load ? Values{index_of(entry_, *step)} : step->operands) {
        term.operands.push_back(term_of(operand));
      }
    }
    result_.terms_.push_back(std::move(term));
    return terms_[value].emplace(result_.terms_.size() - 1);
  }

  const Module& module_;
  const Function& entry_;
  const shader::MemoryLayout& layout_;
  passes::AccessOrder order_;
  passes::Divergence<DegreeRules> degrees_;
  Table<ValueInfo, std::optional<std::uint32_t>> terms_;
  OwnStores result_;
};

std::optional<OwnStores> OwnStores::find(const Module& module, const shader::MemoryLayout& layout) {
  return Finder(module, layout).run();
}

std::vector<std::uint32_t> OwnStores::indices(std::span<const std::uint32_t> arguments,
                                              const std::array<std::uint32_t, 3>& thread) const {
  std::vector<Constant> values;
  values.reserve(terms_.size());
  for (const Term& term : terms_) {
    std::vector<Constant> in;
    in.reserve(term.operands.size());
    for (const std::uint32_t operand : term.operands) in.push_back(values[operand]);
    Constant value{term.type, term.bits.value_or(0)};
    if (term.op == Op::launch_index) value.bits = thread[term.axis];
    if (term.op == Op::load && in[0].bits < arguments.size()) value.bits = arguments[in[0].bits];
    if (is_pure(term.op) && !in.empty())
      value = evaluate_on_integers(term.op, term.type, in).value_or(value);
    values.push_back(value);
  }
  std::vector<std::uint32_t> result;
  result.reserve(stores_.size());
  for (const Store& store : stores_) {
    result.push_back(static_cast<std::uint32_t>(values[store.index].bits));
  }
  return result;
}

std::optional<std::vector<Footprint>> OwnStores::footprints(
    std::span<const std::uint32_t> arguments, const targets::Extent& extent) const {
  const std::vector<std::uint32_t> at_origin = indices(arguments, {0, 0, 0});
  const std::array one_step{indices(arguments, {1, 0, 0}), indices(arguments, {0, 1, 0}),
                            indices(arguments, {0, 0, 1})};

  // First, the words of thread 0.
  std::vector<Footprint> prints;
  for (std::size_t index = 0; index < stores_.size(); ++index) {
    const std::int64_t word = static_cast<std::int32_t>(at_origin[index]);
    Footprint own{stores_[index].buffer, word, word + 1, {}};
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (extent[axis] > 1) own.strides[axis] = one_step[axis][index] - at_origin[index];
    }
    auto known = std::ranges::find(prints, own.buffer, &Footprint::buffer);
    if (known == prints.end()) known = prints.insert(known, own);
    if (known->strides != own.strides) return {};
    known->first = std::min(known->first, own.first);
    known->end = std::max(known->end, own.end);
  }

  std::int64_t words_of_thread = 0;
  std::int64_t fragments = 0;
  for (Footprint& print : prints) {
    std::int64_t span = print.end - print.first;
    words_of_thread += extent[0] > 1 ? print.strides[0] : span;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (extent[axis] == 1) print.strides[axis] = static_cast<std::uint32_t>(span);
      if (print.strides[axis] < span || print.strides[axis] > INT32_MAX) return {};
      span += (extent[axis] - 1) * print.strides[axis];
      if (span > INT32_MAX) return {};
    }
    print.end = print.first + span;
    if (print.first < -farthest_word || print.end > farthest_word) return {};
    fragments += span;
  }
  const std::int64_t threads = extent[0] * extent[1] * extent[2];
  const bool is_cheap =
      words_of_thread <= most_words_ && fragments <= most_fragments_per_thread * threads;
  return is_cheap || fragments <= negligible_fragments ? std::optional(prints) : std::nullopt;
}

}  // namespace kiln::webgl
