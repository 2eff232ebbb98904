#include "backends/cpu/function_printer.hpp"

#include <map>
#include <utility>
#include <vector>

#include "backends/cpu/printer.hpp"
#include "backends/cpu/spelling.hpp"
#include "passes/analysis/named_variables.hpp"
#include "support/bits.hpp"
#include "support/internal_error.hpp"

namespace kiln::cpu {
namespace {

using namespace ir;

/// A basic block. Its phi nodes are printed last, when all the edges into it are known.
struct Block {
  std::string label;
  Values phis{};
  CodeWriter code{};
};

/// A branch that carries values to the phi nodes of its target.
struct Edge {
  std::string from;
  Values values;
};

class FunctionPrinter {
 public:
  FunctionPrinter(const Module& module, FunctionId id, const LocalLayout& locals,
                  Metadata& metadata)
      : module_(module),
        id_(id),
        function_(module.functions[id]),
        locals_(locals),
        metadata_(metadata) {}

  void print(CodeWriter& out) {
    ensure(!function_.is_declaration(), "every builtin is linked");
    start_block("start");
    print_locals();
    print_region(function_.body);

    out.line("define {} #0 {{", signature());
    for (Block& block : blocks_) {
      out.line("{}:", block.label);
      out.indented([&] { print_phis(out, block); });
      out.append(block.code.take());
    }
    out.line("}}");
  }

 private:
  std::string signature() const {
    const std::string parameters = after_scratch(function_.parameters);
    if (id_ != module_.entry) {
      return format("internal {} {}(ptr %scratch{}){}", return_type(function_.result_types),
                    symbol(module_, id_), parameters, function_.noinline ? " noinline" : "");
    }
    const VariableId arguments = module_.find_variable(Space::arguments);
    const std::string first =
        arguments ? format("ptr noalias readonly dereferenceable({}) align 8 {}",
                           module_.variables[arguments].size, symbol(module_, arguments))
                  : "ptr %unused";
    return format("void @{}({}, ptr noalias %scratch{})", row_function_name, first, parameters);
  }

  void print_locals() {
    for (const VariableId local : passes::named_variables(module_, function_, Space::local)) {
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

  // --- Text --------------------------------------------------------------------------------------

  template <class... Args>
  void line(fmt::format_string<Args...> pattern, Args&&... args) {
    CodeWriter& code = blocks_.back().code;
    code.indented([&] { code.line(pattern, std::forward<Args>(args)...); });
  }

  /// Prints an instruction, and returns the name of its result.
  template <class... Args>
  std::string temporary(fmt::format_string<Args...> pattern, Args&&... args) {
    std::string name = format("%t{}", temporaries_++);
    line("{} = {}", name, kiln::format(pattern, std::forward<Args>(args)...));
    return name;
  }

  template <class... Args>
  void define(Value result, fmt::format_string<Args...> pattern, Args&&... args) {
    line("{} = {}", spell(result), kiln::format(pattern, std::forward<Args>(args)...));
  }

  std::string spell(Value value) const {
    const auto constant = function_.constant(value);
    return constant ? literal(*constant) : format("%v{}", value.index);
  }

  std::string_view type_of(Value value) const { return type_name(function_.type(value)); }
  unsigned width_of(Value value) const { return bit_width(function_.type(value)); }
  std::string typed(Value value) const { return format("{} {}", type_of(value), spell(value)); }

  std::string after_scratch(const Values& values) const {
    return join(values, "", [&](Value value) { return ", " + typed(value); });
  }

  // --- Operations --------------------------------------------------------------------------------

  void print_region(const Region& region) {
    for (const InstructionId id : region) print_instruction(function_.instructions[id]);
  }

  void print_instruction(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::add:
      case Op::sub:
      case Op::mul: return print_wrapping(instruction, spell(instruction.operands[1]));
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return print_wrapping(instruction, masked_count(instruction));
      case Op::sdiv:
      case Op::udiv:
      case Op::srem:
      case Op::urem: return print_wrapping(instruction, safe_divisor(instruction));
      case Op::umul_high:
      case Op::smul_wide:
      case Op::umul_wide: return print_wide_product(instruction);
      case Op::count_ones: return print_count(instruction, "ctpop", "");
      case Op::leading_zeros: return print_count(instruction, "ctlz", ", i1 false");
      case Op::trailing_zeros: return print_count(instruction, "cttz", ", i1 false");
      case Op::rsqrt_approx:
        return define(instruction.result(), "fdiv float 1.0, {}",
                      temporary("call float @llvm.sqrt({})", typed(instruction.operands[0])));
      case Op::fconvert:
      case Op::float_to_signed:
      case Op::float_to_unsigned:
      case Op::bitcast: return print_conversion(instruction);
      case Op::address:
        return define(instruction.result(), "bitcast ptr {} to ptr",
                      symbol(module_, instruction.variable()));
      case Op::load:
      case Op::store: return print_access(instruction);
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
      default: return print_simple(instruction);
    }
  }

  void print_simple(const Instruction& instruction) {
    const std::string_view pattern = simple_pattern(instruction.op);
    if (pattern.empty()) throw InternalError(format("`{}` is not lowered", name(instruction.op)));
    const Values& in = instruction.operands;
    const auto operand = [&](std::size_t index) {
      return index < in.size() ? spell(in[index]) : "";
    };
    define(instruction.result(), fmt::runtime(pattern), operand(0), operand(1), operand(2),
           type_of(in[0]), type_of(instruction.result()));
  }

  /// For the integer operations that have the same name in both IRs.
  void print_wrapping(const Instruction& instruction, std::string_view second) {
    define(instruction.result(), "{}{} {}, {}", name(instruction.op),
           instruction.attributes.no_signed_wrap ? " nsw" : "", typed(instruction.operands[0]),
           second);
  }

  std::string masked_count(const Instruction& shift) {
    const unsigned width = width_of(shift.result());
    if (const auto count = function_.constant(shift.operands[1])) {
      return format("{}", count->bits % width);
    }
    const std::string count = temporary("and {}, {}", typed(shift.operands[1]), width - 1);
    return width == 32 ? count : temporary("zext i32 {} to i64", count);
  }

  /// Divides by 1 where the processor would raise a signal.
  std::string safe_divisor(const Instruction& division) {
    const Value dividend = division.operands[0];
    const Value divisor = division.operands[1];
    const auto known = function_.constant(divisor);
    if (known && known->as_signed() > 0) return spell(divisor);

    const std::string_view type = type_of(divisor);
    const std::string frozen = temporary("freeze {}", typed(divisor));
    std::string faults = temporary("icmp eq {} {}, 0", type, frozen);
    if (division.op == Op::sdiv || division.op == Op::srem) {
      const Constant least{function_.type(dividend), std::uint64_t{1} << (width_of(dividend) - 1)};
      const std::string is_least = temporary("icmp eq {}, {}", typed(dividend), literal(least));
      const std::string negates = temporary("icmp eq {} {}, -1", type, frozen);
      faults = temporary("or i1 {}, {}", faults, temporary("and i1 {}, {}", is_least, negates));
    }
    return temporary("select i1 {0}, {1} 1, {1} {2}", faults, type, frozen);
  }

  void print_wide_product(const Instruction& product) {
    const unsigned width = width_of(product.operands[0]);
    const auto extended = [&](Value factor) {
      return temporary("{} {} to i{}", product.op == Op::smul_wide ? "sext" : "zext", typed(factor),
                       2 * width);
    };
    const std::string left = extended(product.operands[0]);
    const std::string right = extended(product.operands[1]);
    if (product.op != Op::umul_high) return define(product.result(), "mul i64 {}, {}", left, right);
    const std::string whole = temporary("mul i{} {}, {}", 2 * width, left, right);
    const std::string high = temporary("lshr i{} {}, {}", 2 * width, whole, width);
    define(product.result(), "trunc i{} {} to i{}", 2 * width, high, width);
  }

  void print_count(const Instruction& count, std::string_view intrinsic, std::string_view rest) {
    const Value input = count.operands[0];
    const std::string call =
        format("call {} @llvm.{}({}{})", type_of(input), intrinsic, typed(input), rest);
    if (width_of(input) == 32) return define(count.result(), "{}", call);
    define(count.result(), "trunc i64 {} to i32", temporary("{}", call));
  }

  void print_conversion(const Instruction& conversion) {
    const Value input = conversion.operands[0];
    const Value result = conversion.result();
    const auto cast = [&](std::string_view how) {
      return format("{} {} to {}", how, typed(input), type_of(result));
    };
    if (conversion.op == Op::fconvert) {
      define(result, "{}", cast(width_of(result) == 64 ? "fpext" : "fptrunc"));
    } else if (conversion.op != Op::bitcast) {
      const char* how = conversion.op == Op::float_to_signed ? "fptosi" : "fptoui";
      define(result, "freeze {} {}", type_of(result), temporary("{}", cast(how)));
    } else if (function_.type(input) == Type::ptr) {
      define(result, "bitcast i64 {} to {}", temporary("ptrtoint {} to i64", typed(input)),
             type_of(result));
    } else if (function_.type(result) == Type::ptr) {
      define(result, "inttoptr i64 {} to ptr", temporary("bitcast {} to i64", typed(input)));
    } else {
      define(result, "{}", cast("bitcast"));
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
      offset += byte_size(function_.type(item));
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
    const std::string type = return_type(function_.types(call.results));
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
    const std::string type = return_type(function_.result_types);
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
    blocks_.push_back({std::move(label), phis});
  }

  void jump(const std::string& label, const Values& values, std::string_view attachment = "") {
    edges_[label].push_back({blocks_.back().label, values});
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
    if (construct.attributes.keep_rolled) loop_metadata_[construct.id] = metadata_.keep_rolled();
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      start_block(label(index), construct.parameters);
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
  const Function& function_;
  const LocalLayout& locals_;
  Metadata& metadata_;
  std::vector<Block> blocks_;
  std::map<std::string, std::vector<Edge>> edges_;  ///< By the label of their target.
  std::map<InstructionId, std::string> loop_metadata_;
  unsigned temporaries_ = 0;
};

}  // namespace

void print_function(CodeWriter& out, const Module& module, FunctionId function,
                    const LocalLayout& locals, Metadata& metadata) {
  FunctionPrinter(module, function, locals, metadata).print(out);
}

}  // namespace kiln::cpu
