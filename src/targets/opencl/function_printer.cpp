#include "targets/opencl/function_printer.hpp"

#include <algorithm>

#include "targets/opencl/spelling.hpp"
#include "targets/opencl/sub_groups.hpp"

namespace kiln::opencl {

using namespace ir;

namespace {

constexpr std::string_view all_memory = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

class FunctionPrinter {
 public:
  FunctionPrinter(const PrintedModule& printed, FunctionId id, CodeWriter& out)
      : printed_(printed),
        id_(id),
        function_(printed.module.functions[id]),
        out_(out),
        roots_(function_.values),
        needs_end_label_(function_.instructions),
        needs_next_label_(function_.instructions) {}

  void run() { print_region(function_.body); }

 private:
  std::string text(Value value) const {
    const auto constant = function_.constant(value);
    return constant ? spell(*constant) : value_name(value);
  }

  std::vector<std::string> texts(const Values& values) const {
    std::vector<std::string> all;
    all.reserve(values.size());
    for (const Value value : values) all.push_back(text(value));
    return all;
  }

  void define(Value value, std::string_view expression) {
    out_.line("{} {} = {};", spell(function_.type(value)), text(value), expression);
  }

  void print_region(const Region& region) {
    for (const InstructionId id : region) print(function_.instructions[id]);
  }

  void print(const Instruction& instruction) {
    if (is_construct(instruction.op)) return print_construct(instruction);
    switch (instruction.op) {
      case Op::address:
      case Op::offset: return print_address(instruction);
      case Op::load: return print_load(instruction);
      case Op::store: return print_store(instruction);
      case Op::atomic:
      case Op::compare_exchange: return print_atomic(instruction);
      case Op::fence: return print_fence(instruction.attributes.scope);
      case Op::barrier: return out_.line("barrier({});", all_memory);
      case Op::warp_barrier: return out_.line("sub_group_barrier({});", all_memory);
      case Op::call: return print_call(instruction);
      case Op::exit: return print_exit(instruction);
      case Op::repeat: return print_repeat(instruction);
      case Op::ret: return print_return(instruction);
      case Op::unreachable: return;
      default: return define(instruction.result(), expression_of(instruction));
    }
  }

  std::string expression_of(const Instruction& instruction) const {
    if (instruction.op == Op::thread_index && printed_.uses_sub_groups) {
      return spell_thread_index_by_sub_group(printed_.module, instruction.axis(), printed_.target);
    }
    return spell_operation(function_, instruction, texts(instruction.operands), printed_.target);
  }

  void print_address(const Instruction& instruction) {
    const bool is_start = instruction.op == Op::address;
    const VariableId root = is_start ? instruction.variable() : roots_[instruction.operands[0]];
    roots_[instruction.result()] = root;
    const std::string address =
        is_start ? format("({} uchar*){}", printed_.space(root), printed_.name(root))
                 : format("{} + as_long({})", text(instruction.operands[0]),
                          text(instruction.operands[1]));
    out_.line("{} uchar* {} = {};", printed_.space(root), text(instruction.result()), address);
  }

  std::string accessed_object(const Instruction& access) const {
    const Value pointer = access.operands[0];
    const bool is_volatile =
        access.attributes.is_volatile ||
        (access.op == Op::load && printed_.loaded_as_volatile.contains(roots_[pointer]));
    return format("*({}{} any_{}*){}", is_volatile ? "volatile " : "",
                  printed_.space(roots_[pointer]), spell_accessed_type(function_, access),
                  text(pointer));
  }

  void print_load(const Instruction& load) {
    if (load.results.size() == 1) return define(load.result(), accessed_object(load));
    out_.line("{} items{} = {};", spell_accessed_type(function_, load), load.id.index,
              accessed_object(load));
    for (std::size_t index = 0; index < load.results.size(); ++index) {
      define(load.results[index], format("items{}.s{}", load.id.index, index));
    }
  }

  void print_store(const Instruction& store) {
    const Values items(store.operands.begin() + 1, store.operands.end());
    if (items.size() == 1) return out_.line("{} = {};", accessed_object(store), text(items[0]));
    out_.line("{} = ({})({});", accessed_object(store), spell_accessed_type(function_, store),
              join(texts(items), ", "));
  }

  /// OpenCL 1.2's atomics are all relaxed.
  void print_atomic(const Instruction& atomic) {
    const Order order = atomic.attributes.order;
    if (order != Order::relaxed && order != Order::acquire) print_fence(atomic.attributes.scope);
    define(atomic.result(), spell_atomic(function_, atomic, texts(atomic.operands)));
    if (order != Order::relaxed && order != Order::release) print_fence(atomic.attributes.scope);
  }

  void print_fence(Scope scope) {
    if (scope == Scope::device) return out_.line("device_fence();");
    out_.line("mem_fence({});", all_memory);
  }

  void print_call(const Instruction& call) {
    std::vector<std::string> arguments = texts(call.operands);
    for (const VariableId variable : printed_.layout.borrowed[call.callee()]) {
      arguments.push_back(
          format("({} uchar*){}", printed_.space(variable), printed_.name(variable)));
    }
    const std::string callee = printed_.name(call.callee());
    if (call.results.empty()) return out_.line("{}({});", callee, join(arguments, ", "));
    out_.line("{0}_results results{1} = {0}({2});", callee, call.id.index, join(arguments, ", "));
    for (std::size_t index = 0; index < call.results.size(); ++index) {
      define(call.results[index], format("results{}.r{}", call.id.index, index));
    }
  }

  void print_return(const Instruction& ret) {
    if (!ret.operands.empty()) {
      out_.line("return ({}_results){{{}}};", printed_.name(id_), join(texts(ret.operands), ", "));
    } else if (!enclosing_.empty()) {
      out_.line("return;");
    }
  }

  void print_construct(const Instruction& construct) {
    for (const Value result : construct.results) {
      out_.line("{} {};", spell(function_.type(result)), text(result));
    }
    enclosing_.push_back(&construct);
    switch (construct.op) {
      case Op::if_else: print_if(construct); break;
      case Op::switch_on: print_switch(construct); break;
      case Op::loop: print_loop(construct); break;
      default:
        print_region(construct.regions[0]);
        break;  // Names are unique, so it needs no scope.
    }
    enclosing_.pop_back();
    if (needs_end_label_[construct.id]) out_.line("end{}:;", construct.id.index);
  }

  void print_if(const Instruction& branch) {
    const auto is_empty = [&](const Region& region) {
      const Instruction& first = function_.instructions[region.front()];
      return first.op == Op::exit && first.target() == branch.id && first.operands.empty();
    };
    const bool is_negated = is_empty(branch.regions[0]);
    out_.line("if ({}{}) {{", is_negated ? "!" : "", text(branch.operands[0]));
    out_.indented([&] { print_region(branch.regions[is_negated ? 1 : 0]); });
    if (!is_negated && !is_empty(branch.regions[1])) {
      out_.line("}} else {{");
      out_.indented([&] { print_region(branch.regions[1]); });
    }
    out_.line("}}");
  }

  void print_switch(const Instruction& choice) {
    out_.line("switch ({}) {{", text(choice.operands[0]));
    for (std::size_t index = 0; index < choice.regions.size(); ++index) {
      std::string labels;
      for (const Case& entry : choice.cases) {
        if (entry.region == index) labels += format("case {}U: ", entry.value);
      }
      out_.line("{}{}{{", labels, index + 1 == choice.regions.size() ? "default: " : "");
      out_.indented([&] { print_region(choice.regions[index]); });
      out_.line("}}");
    }
    out_.line("}}");
  }

  void print_loop(const Instruction& loop) {
    for (std::size_t index = 0; index < loop.parameters().size(); ++index) {
      define(loop.parameters()[index], text(loop.operands[index]));
    }
    if (loop.attributes.keep_rolled) out_.line("#pragma unroll 1");
    out_.line("for (;;) {{");
    out_.indented([&] {
      print_region(loop.regions[0]);
      if (needs_next_label_[loop.id]) out_.line("next{}:;", loop.id.index);
    });
    out_.line("}}");
  }

  /// Whether C's break, or its continue, would apply to the jump's target.
  bool is_nearest(const Instruction& jump) const {
    const auto nearest = std::find_if(enclosing_.rbegin(), enclosing_.rend(), [&](auto* construct) {
      return construct->op == Op::loop || (construct->op == Op::switch_on && jump.op == Op::exit);
    });
    return nearest != enclosing_.rend() && (*nearest)->id == jump.target();
  }

  void print_exit(const Instruction& exit) {
    assign(function_.instructions[exit.target()].results, exit);
    if (is_nearest(exit)) return out_.line("break;");
    if (enclosing_.back()->id == exit.target()) return;
    needs_end_label_[exit.target()] = true;
    out_.line("goto end{};", exit.target().index);
  }

  void print_repeat(const Instruction& repeat) {
    assign(function_.instructions[repeat.target()].parameters(), repeat);
    if (enclosing_.back()->id == repeat.target()) return;
    if (is_nearest(repeat)) return out_.line("continue;");
    needs_next_label_[repeat.target()] = true;
    out_.line("goto next{};", repeat.target().index);
  }

  /// All at once: a value that is itself assigned is saved first.
  void assign(const Values& targets, const Instruction& jump) {
    std::vector<std::string> values = texts(jump.operands);
    for (std::size_t index = 0; index < targets.size(); ++index) {
      const Value value = jump.operands[index];
      if (value == targets[index] || std::ranges::count(targets, value) == 0) continue;
      values[index] = format("old{}_{}", jump.id.index, index);
      out_.line("{} {} = {};", spell(function_.type(value)), values[index], text(value));
    }
    for (std::size_t index = 0; index < targets.size(); ++index) {
      if (jump.operands[index] == targets[index]) continue;
      out_.line("{} = {};", text(targets[index]), values[index]);
    }
  }

  const PrintedModule& printed_;
  FunctionId id_;
  const Function& function_;
  CodeWriter& out_;
  std::vector<const Instruction*> enclosing_;
  Table<ValueInfo, VariableId> roots_;  ///< Of addresses.
  Table<Instruction, bool> needs_end_label_;
  Table<Instruction, bool> needs_next_label_;
};

}  // namespace

// The prefixes keep names clear of OpenCL's many keywords and macros.
std::string PrintedModule::name(FunctionId function) const {
  return format("f{}_{}", function.index, identifier(module.functions[function].name));
}

std::string PrintedModule::name(VariableId variable) const {
  return format("m{}_{}", variable.index, identifier(module.variables[variable].name));
}

std::string_view PrintedModule::space(VariableId variable) const {
  switch (module.variables[variable].space) {
    case Space::local: return "private";
    case Space::shared: return "local";
    case Space::arguments: return layout.passes_arguments_by_value ? "private" : "global";
    default: return "global";
  }
}

void print_body(const PrintedModule& printed, FunctionId function, CodeWriter& out) {
  FunctionPrinter(printed, function, out).run();
}

std::string value_name(Value value) { return format("v{}", value.index); }

}  // namespace kiln::opencl
