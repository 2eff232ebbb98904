#include "targets/cpu/function_printer.hpp"

#include <map>
#include <utility>
#include <vector>

#include "passes/analysis/named_variables.hpp"
#include "support/bits.hpp"
#include "support/internal_error.hpp"
#include "targets/cpu/arithmetic_printer.hpp"
#include "targets/cpu/printer.hpp"
#include "targets/cpu/spelling.hpp"

namespace kiln::cpu {
namespace {

using namespace ir;

/// A branch that carries values to the phi nodes of its target.
struct Edge {
  std::string from;
  Values values;
};

class FunctionPrinter : private FunctionText {
 public:
  FunctionPrinter(const Module& module, FunctionId id, const LocalLayout& locals,
                  Metadata& metadata)
      : FunctionText(module.functions[id]),
        module_(module),
        id_(id),
        locals_(locals),
        metadata_(metadata) {}

  void print(CodeWriter& out) {
    ensure(!function.is_declaration(), "every builtin is linked");
    start_block("start");
    print_locals();
    print_region(function.body);

    out.line("define {} #0 {{", signature());
    for (Block& block : blocks) {
      out.line("{}:", block.label);
      out.indented([&] { print_phis(out, block); });
      if (&block == &blocks.front()) out.append(allocations.take());
      out.append(block.code.take());
    }
    out.line("}}");
  }

 private:
  std::string signature() const {
    const std::string parameters = after_scratch(function.parameters);
    if (id_ != module_.entry) {
      return format("internal {} {}(ptr %scratch{}){}", return_type(function.result_types),
                    symbol(module_, id_), parameters, function.noinline ? " noinline" : "");
    }
    const VariableId arguments = module_.find_variable(Space::arguments);
    const std::string first =
        arguments ? format("ptr noalias readonly dereferenceable({}) align 8 {}",
                           module_.variables[arguments].size, symbol(module_, arguments))
                  : "ptr %unused";
    return format("void @{}({}, ptr noalias %scratch{})", row_function_name, first, parameters);
  }

  void print_locals() {
    for (const VariableId local : passes::named_variables(module_, function, Space::local)) {
      const Variable& variable = module_.variables[local];
      const auto placed = locals_.scratch_offsets.find({id_, local});
      if (placed == locals_.scratch_offsets.end()) {
        line("{} = alloca [{} x i8], align {}", symbol(module_, local), variable.size,
             variable.alignment);
      } else {
        line("{} = getelementptr i8, ptr %scratch, i64 {}", symbol(module_, local), placed->second);
      }
    }
  }

  std::string after_scratch(const Values& values) const {
    return join(values, "", [&](Value value) { return ", " + typed(value); });
  }

  // --- Operations --------------------------------------------------------------------------------

  void print_region(const Region& region) {
    for (const InstructionId id : region) print_instruction(function.instructions[id]);
  }

  void print_instruction(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::address:
        return define(instruction.result(), "bitcast ptr {} to ptr",
                      symbol(module_, instruction.variable()));
      case Op::load:
      case Op::store: return print_access(instruction);
      case Op::load_lanes: return print_load_lanes(instruction);
      case Op::store_lanes: return print_store_lanes(instruction);
      case Op::atomic:
      case Op::compare_exchange: return print_atomic(instruction);
      case Op::fence: return print_fence(instruction.attributes);
      case Op::call: return print_call(instruction);
      case Op::block:
      case Op::if_else:
      case Op::switch_on:
      case Op::loop: return print_construct(instruction);
      case Op::exit: return jump(end_label(instruction.target()), instruction.operands);
      case Op::repeat:
        return jump(region_label(instruction.target(), 0), instruction.operands,
                    loop_metadata_[instruction.target()]);
      case Op::ret: return print_return(instruction);
      case Op::unreachable: return line("unreachable");
      default: return print_arithmetic(*this, instruction);
    }
  }

  // --- Memory ------------------------------------------------------------------------------------

  std::string access_facts(const Instruction& access, std::uint32_t offset = 0) {
    return format("align {}{}", alignment_after(access.attributes.alignment, offset),
                  metadata_.alias_scopes(id_, access.operands[0]));
  }

  void print_access(const Instruction& access) {
    const Values items = access.op == Op::load
                             ? access.results
                             : Values(access.operands.begin() + 1, access.operands.end());
    std::uint32_t offset = 0;
    for (const Value item : items) {
      std::string pointer = spell(access.operands[0]);
      if (offset != 0) pointer = temporary("getelementptr i8, ptr {}, i64 {}", pointer, offset);
      print_item(access, item, format("ptr {}, {}", pointer, access_facts(access, offset)));
      offset += byte_size(function.type(item));
    }
  }

  void print_item(const Instruction& access, Value item, std::string_view place) {
    const std::string verb =
        format("{}{}", name(access.op), access.attributes.is_volatile ? " volatile" : "");
    const unsigned bits = 8U * access.attributes.width;
    if (bits == 0 && access.op == Op::load) {
      define(item, "{} {}, {}", verb, type_of(item), place);
    } else if (bits == 0) {
      line("{} {}, {}", verb, typed(item), place);
    } else if (access.op == Op::load) {
      define(item, "zext i{} {} to i32", bits, temporary("{} i{}, {}", verb, bits, place));
    } else {
      line("{} i{} {}, {}", verb, bits, temporary("trunc {} to i{}", typed(item), bits), place);
    }
  }

  std::string type_in_memory(const Instruction& access) const {
    const Type type = function.accessed_type(access);
    const unsigned bits = 8U * access.attributes.width;
    return bits == 0 ? type_name(type) : with_lanes_of(type, format("i{}", bits));
  }

  /// Only the active lanes' addresses have the access's alignment, and lane 0 need not be one.
  std::uint32_t pointer_alignment(const Instruction& access) const {
    const Attributes& facts = access.attributes;
    if (is_vector(function.type(access.operands[0]))) return facts.alignment;
    const Type item = element_of(function.accessed_type(access));
    return alignment_after(facts.alignment, facts.width != 0 ? facts.width : byte_size(item));
  }

  std::string pointer_and_mask(const Instruction& access) const {
    const Value pointer = access.operands[0];
    return format("{} align {} {}, {}", type_of(pointer), pointer_alignment(access), spell(pointer),
                  typed(access.operands[1]));
  }

  void print_load_lanes(const Instruction& load) {
    const Value pointer = load.operands[0];
    const std::string type = type_in_memory(load);
    const std::string call = format("call {0} @llvm.masked.{1}({2}, {0} zeroinitializer){3}", type,
                                    is_vector(function.type(pointer)) ? "gather" : "load",
                                    pointer_and_mask(load), metadata_.alias_scopes(id_, pointer));
    if (load.attributes.width == 0) return define(load.result(), "{}", call);
    define(load.result(), "zext {} {} to {}", type, temporary("{}", call), type_of(load.result()));
  }

  void print_store_lanes(const Instruction& store) {
    const Value pointer = store.operands[0];
    const Value items = store.operands[2];
    const std::string type = type_in_memory(store);
    const std::string stored = store.attributes.width == 0
                                   ? spell(items)
                                   : temporary("trunc {} to {}", typed(items), type);
    line("call void @llvm.masked.{}({} {}, {}){}",
         is_vector(function.type(pointer)) ? "scatter" : "store", type, stored,
         pointer_and_mask(store), metadata_.alias_scopes(id_, pointer));
  }

  void print_atomic(const Instruction& atomic) {
    const Values& in = atomic.operands;
    const Value old = atomic.result();
    const Order order = atomic.attributes.order;
    const std::string facts = access_facts(atomic);
    if (atomic.op == Op::compare_exchange) {
      const std::string pair =
          temporary("cmpxchg {}, {}, {} {} {}, {}", typed(in[0]), typed(in[1]), typed(in[2]),
                    ordering(order), load_ordering(order), facts);
      define(old, "extractvalue {{{}, i1}} {}, 0", type_of(old), pair);
    } else if (atomic.atomic_op() == AtomicOp::read) {
      define(old, "load atomic {}, {} {}, {}", type_of(old), typed(in[0]), load_ordering(order),
             facts);
    } else {
      define(old, "atomicrmw {} {}, {} {}, {}", atomic_name(atomic.atomic_op()), typed(in[0]),
             typed(in[1]), ordering(order), facts);
    }
  }

  /// A group's threads share one of the host's.
  void print_fence(const Attributes& fence) {
    if (fence.order == Order::relaxed) return;
    line("fence {}{}", fence.scope == Scope::group ? R"(syncscope("singlethread") )" : "",
         ordering(fence.order));
  }

  // --- Control -----------------------------------------------------------------------------------

  void print_call(const Instruction& call) {
    const std::string type = return_type(function.types(call.results));
    const std::string text = format("call {} {}(ptr %scratch{})", type,
                                    symbol(module_, call.callee()), after_scratch(call.operands));
    if (call.results.empty()) return line("{}", text);
    const std::string results = temporary("{}", text);
    for (std::size_t index = 0; index < call.results.size(); ++index) {
      define(call.results[index], "extractvalue {} {}, {}", type, results, index);
    }
  }

  void print_return(const Instruction& ret) {
    if (ret.operands.empty()) return line("ret void");
    const std::string type = return_type(function.result_types);
    std::string results = "poison";
    for (std::size_t index = 0; index < ret.operands.size(); ++index) {
      results =
          temporary("insertvalue {} {}, {}, {}", type, results, typed(ret.operands[index]), index);
    }
    line("ret {} {}", type, results);
  }

  static std::string region_label(InstructionId construct, std::size_t region) {
    return format("b{}.{}", construct.index, region);
  }

  static std::string end_label(InstructionId construct) {
    return format("b{}.end", construct.index);
  }

  void start_block(std::string label, const Values& phis = {}) {
    blocks.push_back({std::move(label), phis});
  }

  void jump(const std::string& label, const Values& values, std::string_view attachment = "") {
    edges_[label].push_back({blocks.back().label, values});
    line("br label %{}{}", label, attachment);
  }

  void print_construct(const Instruction& construct) {
    const auto label = [&](std::size_t region) { return region_label(construct.id, region); };
    if (construct.op == Op::if_else) {
      line("br {}, label %{}, label %{}", typed(construct.operands[0]), label(0), label(1));
    } else if (construct.op == Op::switch_on) {
      line("switch {}, label %{} [{}]", typed(construct.operands[0]),
           label(construct.regions.size() - 1), join(construct.cases, " ", [&](Case entry) {
             return format("i32 {}, label %{}", literal({Type::i32, entry.value}),
                           label(entry.region));
           }));
    } else {
      jump(label(0), construct.operands);
    }
    if (construct.attributes.unroll == Unroll::never)
      loop_metadata_[construct.id] = metadata_.keep_rolled();
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      start_block(label(index), construct.parameters());
      print_region(construct.regions[index]);
    }
    start_block(end_label(construct.id), construct.results);
  }

  void print_phis(CodeWriter& out, const Block& block) {
    const std::vector<Edge>& edges = edges_[block.label];
    for (std::size_t index = 0; index < block.phis.size(); ++index) {
      const Value phi = block.phis[index];
      const std::string inputs = join(edges, ", ", [&](const Edge& edge) {
        return format("[{}, %{}]", spell(edge.values[index]), edge.from);
      });
      if (edges.empty()) {  // Nothing reaches the block.
        out.line("{} = freeze {} poison", spell(phi), type_of(phi));
      } else {
        out.line("{} = phi {} {}", spell(phi), type_of(phi), inputs);
      }
    }
  }

  const Module& module_;
  FunctionId id_;
  const LocalLayout& locals_;
  Metadata& metadata_;
  std::map<std::string, std::vector<Edge>> edges_;  ///< By the label of their target.
  std::map<InstructionId, std::string> loop_metadata_;
};

}  // namespace

void print_function(CodeWriter& out, const Module& module, FunctionId function,
                    const LocalLayout& locals, Metadata& metadata) {
  FunctionPrinter(module, function, locals, metadata).print(out);
}

}  // namespace kiln::cpu
