#include "targets/opencl/function_printer.hpp"

#include "targets/c_like/function_printer.hpp"
#include "targets/opencl/spelling.hpp"
#include "targets/opencl/sub_groups.hpp"

namespace kiln::opencl {

using namespace ir;

namespace {

constexpr std::string_view all_memory = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

class FunctionPrinter final : public c_like::FunctionPrinter {
 public:
  FunctionPrinter(const PrintedModule& printed, FunctionId id, CodeWriter& writer)
      : c_like::FunctionPrinter(printed.module, id, writer),
        printed_(printed),
        roots_(function.values) {}

 private:
  std::string_view spell(Type type) const override { return opencl::spell(type); }
  std::string spell(Constant constant) const override { return opencl::spell(constant); }

  std::vector<std::string> arguments_of(const Instruction& call) const override {
    std::vector<std::string> arguments = texts(call.operands);
    for (const VariableId variable : printed_.layout.borrowed[call.callee()]) {
      arguments.push_back(start_of(variable));
    }
    return arguments;
  }

  void open_loop(const Instruction& loop) override {
    if (loop.attributes.unroll == Unroll::never) out.line("#pragma unroll 1");
    c_like::FunctionPrinter::open_loop(loop);
  }

  void print_operation(const Instruction& instruction) override {
    switch (instruction.op) {
      case Op::address:
      case Op::offset: return print_address(instruction);
      case Op::load: return print_load(instruction);
      case Op::store: return print_store(instruction);
      case Op::atomic:
      case Op::compare_exchange: return print_atomic(instruction);
      case Op::fence: return print_fence(instruction.attributes.scope);
      case Op::barrier: return out.line("barrier({});", all_memory);
      case Op::warp_barrier:
        if (printed_.target.is_nvidia)
          return out.line(R"(__asm__ volatile("bar.warp.sync -1;" ::: "memory");)");
        return out.line("sub_group_barrier({});", all_memory);
      default: return define(instruction.result(), expression_of(instruction));
    }
  }

  std::string start_of(VariableId variable) const {
    return format("({} uchar*){}", printed_.space(variable), c_like::name_of(module, variable));
  }

  std::string expression_of(const Instruction& instruction) const {
    if (instruction.op == Op::thread_index && printed_.uses_sub_groups) {
      return spell_thread_index_by_sub_group(printed_.module, instruction.axis(), printed_.target);
    }
    return spell_operation(function, instruction, texts(instruction.operands), printed_.target);
  }

  void print_address(const Instruction& instruction) {
    const bool is_start = instruction.op == Op::address;
    const VariableId root = is_start ? instruction.variable() : roots_[instruction.operands[0]];
    roots_[instruction.result()] = root;
    const std::string address = is_start ? start_of(root)
                                         : format("{} + as_long({})", text(instruction.operands[0]),
                                                  text(instruction.operands[1]));
    out.line("{} uchar* {} = {};", printed_.space(root), text(instruction.result()), address);
  }

  std::string accessed_object(const Instruction& access) const {
    const Value pointer = access.operands[0];
    const bool is_volatile =
        access.attributes.is_volatile ||
        (access.op == Op::load && printed_.loaded_as_volatile.contains(roots_[pointer]));
    return format("*({}{} any_{}*){}", is_volatile ? "volatile " : "",
                  printed_.space(roots_[pointer]), spell_accessed_type(function, access),
                  text(pointer));
  }

  void print_load(const Instruction& load) {
    if (load.results.size() == 1) return define(load.result(), accessed_object(load));
    define_members(load, spell_accessed_type(function, load), accessed_object(load),
                   [](std::size_t index) { return format("s{}", index); });
  }

  void print_store(const Instruction& store) {
    const Values items(store.operands.begin() + 1, store.operands.end());
    if (items.size() == 1) return out.line("{} = {};", accessed_object(store), text(items[0]));
    out.line("{} = ({})({});", accessed_object(store), spell_accessed_type(function, store),
             join(texts(items), ", "));
  }

  /// OpenCL 1.2's atomics are all relaxed.
  void print_atomic(const Instruction& atomic) {
    const Order order = atomic.attributes.order;
    if (order != Order::relaxed && order != Order::acquire) print_fence(atomic.attributes.scope);
    define(atomic.result(), spell_atomic(function, atomic, texts(atomic.operands)));
    if (order != Order::relaxed && order != Order::release) print_fence(atomic.attributes.scope);
  }

  void print_fence(Scope scope) {
    if (scope == Scope::device) return out.line("device_fence();");
    out.line("mem_fence({});", all_memory);
  }

  const PrintedModule& printed_;
  Table<ValueInfo, VariableId> roots_;  ///< Of addresses.
};

}  // namespace

std::string_view PrintedModule::space(VariableId variable) const {
  switch (module.variables[variable].space) {
    case Space::local: return "private";
    case Space::shared: return "local";
    case Space::arguments: return layout.passes_arguments_by_value ? "private" : "global";
    default: return "global";
  }
}

void print_body(const PrintedModule& printed, FunctionId function, CodeWriter& out) {
  FunctionPrinter(printed, function, out).print_body();
}

}  // namespace kiln::opencl
