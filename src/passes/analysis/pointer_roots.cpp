#include "passes/analysis/pointer_roots.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Whether a result of the operation can hold bits of a pointer that an operand holds. Memory is
/// untyped, so a float can carry them from a load to a store, but not through arithmetic.
bool carries_bits(const Function& function, const Instruction& instruction) {
  if (info(instruction.op).signature == "*" || instruction.op == Op::select) return true;
  const Type type = element_of(function.type(instruction.result()));
  return type != Type::boolean && !is_float(type);
}

}  // namespace

/// Inclusion constraints, solved with a worklist. There is a node for the contents of each
/// variable, and for each value and result of each function.
class PointerRoots::Solver {
 public:
  Solver(const Module& module, Makers makers, PointerRoots& result)
      : module_(module), makers_(makers), result_(result) {
    std::uint32_t count = module.variables.size();
    for (const FunctionId id : module.functions.handles()) {
      const Function& function = module.functions[id];
      result.first_node_[id] = count;
      count += function.values.size() + static_cast<std::uint32_t>(function.result_types.size());
    }
    result.set_of_node_.assign(count, intern({}));
    nodes_.resize(count);
  }

  void run() {
    constrain_variables();
    for (const FunctionId id : module_.functions.handles()) constrain_function(id);
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      propagate(node);
    }
  }

 private:
  using Node = std::uint32_t;
  using Set = std::uint32_t;
  static constexpr std::uint32_t no_edge = ~std::uint32_t{0};

  enum class Flow : std::uint8_t {
    copy,   ///< The other node includes this one.
    load,   ///< The other node includes the contents of this one's roots.
    store,  ///< The contents of this one's roots include the other node.
  };
  struct Edge {
    Flow flow;
    Node other;
    std::uint32_t next;
  };
  struct NodeState {
    std::uint32_t first_edge = no_edge;
    Set propagated = 0;
  };

  static Node contents(VariableId variable) { return variable.index; }
  Node node(FunctionId function, Value value) const {
    return result_.first_node_[function] + value.index;
  }
  Node node(Value value) const { return node(current_, value); }
  Node returned(FunctionId function, std::size_t index) const {
    return result_.first_node_[function] + module_.functions[function].values.size() +
           static_cast<std::uint32_t>(index);
  }

  void constrain_variables() {
    Roots buffers;
    for (const VariableId id : module_.variables.handles()) {
      if (module_.variables[id].space == Space::buffer) buffers.push_back(id);
    }
    for (const VariableId id : module_.variables.handles()) {
      const Variable& variable = module_.variables[id];
      const bool is_foreign = variable.space == Space::buffer && makers_ == Makers::any;
      if (variable.space == Space::arguments || is_foreign) include(contents(id), intern(buffers));
      for (const Relocation& relocation : variable.relocations) {
        include(contents(id), intern({relocation.target}));
      }
    }
    // Between launches, the host may copy from any buffer to any other.
    for (std::size_t index = 0; makers_ == Makers::this_kernel && index < buffers.size(); ++index) {
      connect(contents(buffers[index]), Flow::copy,
              contents(buffers[(index + 1) % buffers.size()]));
    }
  }

  void constrain_function(FunctionId id) {
    current_ = id;
    const Function& function = module_.functions[id];
    if (function.is_declaration()) return;
    if (id == module_.entry || !module_.entry) {  // Its callers are unknown.
      const HandleRange all = module_.variables.handles();
      const Set anything = intern({all.begin(), all.end()});
      for (const Value parameter : function.parameters) include(node(parameter), anything);
    }
    function.walk([&](const Instruction& instruction) { constrain(function, instruction); });
  }

  void constrain(const Function& function, const Instruction& instruction) {
    const Values& operands = instruction.operands;
    switch (instruction.op) {
      case Op::address:
      case Op::within: return include(node(instruction.result()), intern({instruction.variable()}));
      case Op::offset: return connect(node(operands[0]), Flow::copy, node(instruction.result()));
      case Op::call: return constrain_call(instruction);
      case Op::load:
        if (makers_ == Makers::this_kernel && loads_plain_arguments(function, instruction)) return;
        break;
      case Op::loop: return copy_each(operands, instruction.parameters());
      case Op::exit:
        return copy_each(operands, function.instructions[instruction.target()].results);
      case Op::repeat:
        return copy_each(operands, function.instructions[instruction.target()].parameters());
      case Op::ret:
        for (std::size_t index = 0; index < operands.size(); ++index) {
          connect(node(operands[index]), Flow::copy, returned(current_, index));
        }
        return;
      default: break;
    }
    if (is_access(instruction.op) || is_lanes_access(instruction.op))
      return constrain_access(instruction);
    if (info(instruction.op).effect == Effect::writes) return constrain_opaque(instruction);
    if (!is_pure(instruction.op) || !carries_bits(function, instruction)) return;
    for (const Value operand : operands) {
      if (element_of(function.type(operand)) == Type::boolean) continue;
      connect(node(operand), Flow::copy, node(instruction.result()));
    }
  }

  /// Whether it reads bytes of the arguments in which no view has its pointer.
  bool loads_plain_arguments(const Function& function, const Instruction& load) const {
    const auto [base, first] = split_pointer(function, load.operands[0]);
    const VariableId variable = addressed_variable(function, base);
    if (!variable || module_.variables[variable].space != Space::arguments) return false;
    return std::ranges::none_of(module_.variables[variable].views, [&](const KnownView& view) {
      return view.offset < first + function.accessed_bytes(load) &&
             first < view.offset + byte_size(Type::ptr);
    });
  }

  void constrain_access(const Instruction& access) {
    const Node pointer = node(access.operands[0]);
    for (const Value result : access.results) connect(pointer, Flow::load, node(result));
    for (std::size_t index = 1; index < access.operands.size(); ++index) {
      connect(pointer, Flow::store, node(access.operands[index]));
    }
  }

  void constrain_call(const Instruction& call) {
    const Function& callee = module_.functions[call.callee()];
    if (callee.is_declaration()) return constrain_opaque(call);
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
      connect(node(call.operands[index]), Flow::copy,
              node(call.callee(), callee.parameters[index]));
    }
    for (std::size_t index = 0; index < call.results.size(); ++index) {
      connect(returned(call.callee(), index), Flow::copy, node(call.results[index]));
    }
  }

  /// Code that we cannot see may return what it is given, and move bytes between its pointers.
  void constrain_opaque(const Instruction& instruction) {
    const Node seen = static_cast<Node>(nodes_.size());
    nodes_.emplace_back();
    result_.set_of_node_.push_back(0);
    for (const Value operand : instruction.operands) {
      connect(node(operand), Flow::copy, seen);
      if (module_.functions[current_].type(operand) != Type::ptr) continue;
      connect(node(operand), Flow::load, seen);
      connect(node(operand), Flow::store, seen);
    }
    for (const Value result : instruction.results) connect(seen, Flow::copy, node(result));
  }

  void copy_each(const Values& from, const Values& to) {
    for (std::size_t index = 0; index < from.size(); ++index) {
      connect(node(from[index]), Flow::copy, node(to[index]));
    }
  }

  void connect(Node from, Flow flow, Node to) {
    edges_.push_back({flow, to, nodes_[from].first_edge});
    nodes_[from].first_edge = static_cast<std::uint32_t>(edges_.size() - 1);
  }

  void propagate(Node from) {
    const Set set = result_.set_of_node_[from];
    const Set before = std::exchange(nodes_[from].propagated, set);
    if (set == before) return;
    for (std::uint32_t at = nodes_[from].first_edge; at != no_edge; at = edges_[at].next) {
      const Edge edge = edges_[at];
      if (edge.flow == Flow::copy) {
        include(edge.other, set);
        continue;
      }
      Roots added;
      std::ranges::set_difference(result_.sets_[set], result_.sets_[before],
                                  std::back_inserter(added));
      for (const VariableId root : added) connect_memory(edge, root);
    }
  }

  void connect_memory(const Edge& access, VariableId root) {
    const bool is_store = access.flow == Flow::store;
    const Node from = is_store ? access.other : contents(root);
    const Node to = is_store ? contents(root) : access.other;
    result_.written_[root] |= is_store;
    connect(from, Flow::copy, to);
    include(to, result_.set_of_node_[from]);
  }

  void include(Node to, Set set) {
    const Set grown = unite(result_.set_of_node_[to], set);
    if (std::exchange(result_.set_of_node_[to], grown) != grown) pending_.push_back(to);
  }

  Set unite(Set a, Set b) {
    if (a == b || a == 0 || b == 0) return std::max(a, b);
    const auto [entry, is_new] = unions_.try_emplace({a, b});
    if (is_new) {
      Roots both;
      std::ranges::set_union(result_.sets_[a], result_.sets_[b], std::back_inserter(both));
      entry->second = intern(both);
    }
    return entry->second;
  }

  /// The empty set is interned first, so it is 0.
  Set intern(const Roots& roots) {
    const auto [entry, is_new] = interned_.try_emplace(roots, result_.sets_.size());
    if (is_new) result_.sets_.push_back(roots);
    return entry->second;
  }

  const Module& module_;
  Makers makers_;
  PointerRoots& result_;
  FunctionId current_;
  std::vector<NodeState> nodes_;
  std::vector<Edge> edges_;
  std::vector<Node> pending_;
  std::map<Roots, Set> interned_;
  std::map<std::pair<Set, Set>, Set> unions_;
};

PointerRoots::PointerRoots(const Module& module, Makers makers)
    : first_node_(module.functions), spaces_(module.variables), written_(module.variables) {
  for (const VariableId id : module.variables.handles()) spaces_[id] = module.variables[id].space;
  Solver(module, makers, *this).run();
}

const PointerRoots::Roots& PointerRoots::of(FunctionId function, Value pointer) const {
  return sets_[set_of_node_[first_node_[function] + pointer.index]];
}

Space PointerRoots::space_of(FunctionId function, Value pointer) const {
  const Roots& roots = of(function, pointer);
  if (roots.empty()) return Space::generic;
  const Space space = spaces_[roots.front()];
  const bool agree =
      std::ranges::all_of(roots, [&](VariableId id) { return spaces_[id] == space; });
  return agree ? space : Space::generic;
}

bool PointerRoots::is_written(VariableId variable) const {
  const Space space = spaces_[variable];
  return written_[variable] && space != Space::constant && space != Space::arguments;
}

}  // namespace kiln::passes
