#include "targets/cuda/function_printer.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "image/warp.hpp"
#include "ir/text.hpp"
#include "passes/analysis/named_variables.hpp"
#include "passes/analysis/uniformity.hpp"
#include "support/internal_error.hpp"
#include "targets/cuda/spelling.hpp"
#include "targets/cuda/tied_registers.hpp"

namespace kiln::cuda {
namespace {

using namespace ir;

constexpr std::array<std::string_view, 5> register_prefixes{"%p", "%r", "%rd", "%f", "%fd"};

/// PTX's calling convention has one result, so a function's results share an array of such slots.
constexpr std::size_t result_slot = 8;

/// A warp's operations wait for each of these lanes that exists and has not exited.
constexpr std::string_view all_lanes = "0xffffffff";

/// A bool crosses a call as a word.
std::string_view parameter_type(Type type) {
  return register_type(type == Type::boolean ? Type::i32 : type);
}

std::string declare_results(std::string_view name, const Types& types) {
  return format(".param .align 8 .b8 {}[{}]", name, result_slot * types.size());
}

class BodyPrinter {
 public:
  BodyPrinter(const Module& module, FunctionId id, const Target& target)
      : module_(module),
        target_(target),
        function_(module.functions[id]),
        ties_(find_tied_registers(function_)),
        registers_(function_.values),
        needs_register_(function_.values) {}

  void print(CodeWriter& out) {
    ensure(!function_.is_declaration(), "every builtin is linked");
    find_needed_registers();
    out_.indented([&] {
      for (std::size_t index = 0; index < function_.parameters.size(); ++index) {
        receive(function_.parameters[index], format("parameter{}", index));
      }
      print_region(function_.body, {});
    });
    out.line("{{");
    out.indented([&] { print_declarations(out); });
    out.append(out_.take());
    out.line("}}");
  }

 private:
  void print_declarations(CodeWriter& out) const {
    for (std::size_t kind = 0; kind < register_counts_.size(); ++kind) {
      if (register_counts_[kind] == 0) continue;
      out.line(".reg .{} {}<{}>;", register_type(static_cast<Type>(kind)), register_prefixes[kind],
               register_counts_[kind]);
    }
    for (const VariableId local : passes::named_variables(module_, function_, Space::local)) {
      out.line("{};", declare_bytes(module_, local));
    }
  }

  /// An aligned barrier is faster, and lets ptxas take the warp as converged after it. It needs the
  /// whole warp, so none of it may be on the way to a return.
  std::string_view alignment_of(const Instruction& barrier) {
    if (!uniformity_) uniformity_.emplace(module_);
    return uniformity_->reach(barrier.id) == passes::Reach::all ? ".aligned" : "";
  }

  // --- Operands ----------------------------------------------------------------------------------

  std::string new_register(Type type) {
    const auto kind = static_cast<std::size_t>(type == Type::ptr ? Type::i64 : type);
    return format("{}{}", register_prefixes[kind], register_counts_[kind]++);
  }

  /// For the places where PTX takes no literal.
  std::string in_register(Value value) {
    const Type type = function_.type(value);
    if (const auto constant = function_.constant(value)) {
      std::string temporary = new_register(type);
      out_.line("mov.{} {}, {};", register_type(type), temporary, literal(*constant));
      return temporary;
    }
    std::string& name = registers_[owner_of(value)];
    if (name.empty()) name = new_register(type);
    return name;
  }

  /// Of the value's register.
  Value owner_of(Value value) const { return ties_[value] ? ties_[value] : value; }

  std::string operand(Value value) {
    const auto constant = function_.constant(value);
    return constant && constant->type != Type::boolean ? literal(*constant) : in_register(value);
  }

  std::string operands(std::span<const Value> values) {
    return join(values, ", ", [&](Value value) { return operand(value); });
  }

  /// A pointer as a base and the constant that an access can add to it.
  std::pair<Value, std::int64_t> split_pointer(Value pointer) const {
    if (const Instruction* offset = function_.definition(pointer, Op::offset)) {
      const auto bytes = function_.constant(offset->operands[1]);
      if (bytes && std::in_range<std::int32_t>(bytes->as_signed())) {
        return {offset->operands[0], bytes->as_signed()};
      }
    }
    return {pointer, 0};
  }

  /// The instruction that defines `base`, if an access can name its variable instead.
  const Instruction* as_symbol(Value base) const {
    const Instruction* address = function_.definition(base, Op::address);
    return address && address->attributes.space != Space::generic ? address : nullptr;
  }

  std::string address(Value pointer) {
    const auto [base, bytes] = split_pointer(pointer);
    const Instruction* named = as_symbol(base);
    const std::string start = named ? symbol(module_, named->variable()) : in_register(base);
    return bytes == 0 ? format("[{}]", start) : format("[{}+{}]", start, bytes);
  }

  /// A pointer that only ever becomes part of an `address` needs no instruction.
  void find_needed_registers() {
    std::vector<const Instruction*> order;
    function_.walk([&](const Instruction& instruction) { order.push_back(&instruction); });
    for (auto next = order.rbegin(); next != order.rend(); ++next) {
      const Instruction& instruction = **next;
      if (is_unneeded(instruction)) continue;
      std::span<const Value> used = instruction.operands;
      if (is_access(instruction.op)) {
        const Value base = split_pointer(used.front()).first;
        needs_register_[base] |= as_symbol(base) == nullptr;
        used = used.subspan(1);
      }
      for (const Value value : used) needs_register_[value] = true;
    }
  }

  bool is_unneeded(const Instruction& instruction) const {
    return (instruction.op == Op::address || instruction.op == Op::offset) &&
           !needs_register_[instruction.result()];
  }

  // --- Instructions ------------------------------------------------------------------------------

  /// `next` is the construct whose end comes straight after the region, if there is one.
  void print_region(const Region& region, InstructionId next) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (is_jump(instruction.op)) {
        print_jump(instruction, next);
      } else if (is_construct(instruction.op)) {
        print_construct(instruction);
      } else if (is_atomic(instruction.op)) {
        print_atomic(instruction);
      } else if (is_access(instruction.op)) {
        print_access(instruction);
      } else if (!is_unneeded(instruction)) {
        print_operation(instruction);
      }
    }
  }

  void print_operation(const Instruction& instruction) {
    const Values& in = instruction.operands;
    switch (instruction.op) {
      case Op::funnel_shl: return compute("shf.l.wrap.b32", instruction, {in[1], in[0], in[2]});
      case Op::copysign:
        return compute(format("copysign.{}", type_of(in[0])), instruction, {in[1], in[0]});
      case Op::fdiv:  // The reciprocal is as exact, and shorter.
        if (function_.constant(in[0]) != Constant::of_float(function_.type(in[0]), 1)) break;
        return compute(format("rcp.rn.{}", type_of(in[0])), instruction, {in[1]});
      case Op::half_to_float: return print_through_16_bits(instruction, "u16.u32", "f32.f16");
      case Op::float_to_half:
        if (target_.compute_capability >= 80) return print_as_pair(instruction, "f16");
        return print_through_16_bits(instruction, "rn.f16.f32", "u32.u16");
      case Op::float_to_bfloat16: return print_as_pair(instruction, "bf16");
      case Op::add_halves:
      case Op::sub_halves:
      case Op::mul_halves: return print_without_immediates(instruction);
      case Op::trailing_zeros: return print_trailing_zeros(instruction);
      case Op::select: return print_select(instruction);
      case Op::address: return print_address(instruction);
      case Op::thread_index: return print_position(instruction, "tid");
      case Op::group_index: return print_position(instruction, "ctaid");
      case Op::group_size: return print_position(instruction, "ntid");
      case Op::group_count: return print_position(instruction, "nctaid");
      case Op::lane: return out_.line("mov.u32 {}, %laneid;", operand(instruction.result()));
      case Op::opaque_zero:  // No group has 2 GiB of it.
        out_.line("mov.u32 {}, %dynamic_smem_size;", operand(instruction.result()));
        return out_.line("shr.u32 {0}, {0}, 31;", operand(instruction.result()));
      case Op::barrier: return out_.line("barrier.sync{} 0;", alignment_of(instruction));
      case Op::warp_barrier: return out_.line("bar.warp.sync {};", all_lanes);
      case Op::barrier_count:
        return out_.line("barrier.red.popc{}.u32 {}, 0, {};", alignment_of(instruction),
                         operand(instruction.result()), operand(in[0]));
      case Op::fence: return out_.line("{};", fence_opcode(instruction.attributes));
      case Op::shuffle: return print_shuffle(instruction, "idx", 31);
      case Op::shuffle_up: return print_shuffle(instruction, "up", 0);
      case Op::shuffle_down: return print_shuffle(instruction, "down", 31);
      case Op::shuffle_xor: return print_shuffle(instruction, "bfly", 31);
      case Op::ballot: return print_ballot(instruction);
      case Op::ptx: return print_assembly(instruction);
      case Op::call: return print_call(instruction);
      case Op::ret: return print_return(instruction);
      case Op::unreachable: return out_.line("exit;");
      default: break;
    }
    const std::string opcode = simple_opcode(function_, instruction);
    if (opcode.empty()) throw InternalError(format("`{}` is not lowered", name(instruction.op)));
    compute(opcode, instruction, in);
  }

  void compute(std::string_view opcode, const Instruction& instruction, const Values& inputs) {
    // Alone, a literal would leave the type of a conversion's source in doubt.
    const std::string sources = inputs.size() == 1 ? in_register(inputs[0]) : operands(inputs);
    out_.line("{} {}, {};", opcode, operand(instruction.result()), sources);
  }

  std::string_view type_of(Value value) const { return register_type(function_.type(value)); }

  void print_trailing_zeros(const Instruction& instruction) {
    const Value input = instruction.operands[0];
    const std::string reversed = new_register(function_.type(input));
    out_.line("brev.{} {}, {};", type_of(input), reversed, operand(input));
    out_.line("clz.{} {}, {};", type_of(input), operand(instruction.result()), reversed);
  }

  void print_through_16_bits(const Instruction& conversion, std::string_view first,
                             std::string_view second) {
    const std::string input = in_register(conversion.operands[0]);
    out_.line("{{ .reg .b16 narrow; cvt.{} narrow, {}; cvt.{} {}, narrow; }}", first, input, second,
              operand(conversion.result()));
  }

  /// Converts two floats, of which the upper is zero. The form for one is several times as slow,
  /// and where ptxas 13.0 pairs those up by itself, it can mix up their results.
  void print_as_pair(const Instruction& conversion, std::string_view type) {
    out_.line("cvt.rn.{}x2.f32 {}, 0f00000000, {};", type, operand(conversion.result()),
              operand(conversion.operands[0]));
  }

  void print_without_immediates(const Instruction& instruction) {
    const std::string first = in_register(instruction.operands[0]);
    const std::string second = in_register(instruction.operands[1]);
    out_.line("{} {}, {}, {};", simple_opcode(function_, instruction),
              operand(instruction.result()), first, second);
  }

  void print_select(const Instruction& select) {
    const Values& in = select.operands;
    if (function_.type(select.result()) != Type::boolean) {
      return compute(format("selp.{}", type_of(in[1])), select, {in[1], in[2], in[0]});
    }
    const std::string condition = operand(in[0]);
    const std::string result = operand(select.result());
    out_.line("mov.pred {}, {};", result, operand(in[2]));
    out_.line("@{} mov.pred {}, {};", condition, result, operand(in[1]));
  }

  void print_address(const Instruction& instruction) {
    const std::string result = operand(instruction.result());
    out_.line("mov.u64 {}, {};", result, symbol(module_, instruction.variable()));
    if (instruction.attributes.space != Space::generic) return;
    out_.line("cvta{0}.u64 {1}, {1};", state_space(module_.variables[instruction.variable()].space),
              result);
  }

  void print_position(const Instruction& instruction, std::string_view special_register) {
    out_.line("mov.u32 {}, %{}.{};", operand(instruction.result()), special_register,
              axis_names[instruction.axis()]);
  }

  /// `edge` is the warp's last lane in the shuffle's direction. The byte above it has the bits of a
  /// lane that number its segment, and those are 32 - width.
  void print_shuffle(const Instruction& shuffle, std::string_view mode, int edge) {
    const std::string value = in_register(shuffle.operands[0]);
    const std::int64_t at_width_zero = std::int64_t{threads_in_warp} * 256 + edge;
    std::string bounds;
    if (const auto width = function_.constant(shuffle.operands[2])) {
      bounds = std::to_string((at_width_zero - width->as_signed() * 256) & 0x1FFF);
    } else {
      bounds = new_register(Type::i32);
      out_.line("mad.lo.s32 {}, {}, -256, {};", bounds, operand(shuffle.operands[2]),
                at_width_zero);
    }
    out_.line("shfl.sync.{}.b32 {}, {}, {}, {}, {};", mode, operand(shuffle.result()), value,
              operand(shuffle.operands[1]), bounds, all_lanes);
  }

  void print_ballot(const Instruction& ballot) {
    const std::string votes = new_register(Type::i32);
    out_.line("vote.sync.ballot.b32 {}, {}, {};", votes, operand(ballot.operands[0]), all_lanes);
    out_.line("cvt.u64.u32 {}, {};", operand(ballot.result()), votes);
  }

  void print_assembly(const Instruction& assembly) {
    const Values results = assembly.results;
    move_all(results,
             Values(assembly.operands.begin(), assembly.operands.begin() + results.size()));
    const std::string& pattern = module_.sites[assembly.site()].message;
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '#') {
        text += pattern[at];
      } else if (const auto number = static_cast<std::size_t>(pattern[++at] - '0'); number == 0) {
        text += operands(results);
      } else {
        text += operand(assembly.operands[results.size() + number - 1]);
      }
    }
    out_.line("{}", text);
  }

  // --- Memory ------------------------------------------------------------------------------------

  void print_access(const Instruction& access) {
    const auto vector = [&](std::span<const Value> values) {
      const std::string list = join(values, ", ", [&](Value value) { return in_register(value); });
      return values.size() == 1 ? list : format("{{{}}}", list);
    };
    const std::string opcode = access_opcode(function_, access);
    const std::string place = address(access.operands[0]);
    if (access.op == Op::store) {
      out_.line("{} {}, {};", opcode, place, vector(std::span(access.operands).subspan(1)));
    } else {
      out_.line("{} {}, {};", opcode, vector(Values(access.results)), place);
    }
  }

  void print_atomic(const Instruction& atomic) {
    if (atomic.attributes.order == Order::sequential)
      out_.line("{};", fence_opcode(atomic.attributes));
    const std::string place = address(atomic.operands[0]);
    const std::string opcode = access_opcode(function_, atomic);
    if (!changes_memory(atomic))
      return out_.line("{} {}, {};", opcode, operand(atomic.result()), place);
    const std::string values = operands(std::span(atomic.operands).subspan(1));
    const std::string reduction = reduction_opcode(function_, atomic);
    if (!needs_register_[atomic.result()] && !reduction.empty()) {
      return out_.line("{} {}, {};", reduction, place, values);
    }
    out_.line("{} {}, {}, {};", opcode, operand(atomic.result()), place, values);
  }

  // --- Calls -------------------------------------------------------------------------------------

  void send(std::string_view place, Value value) {
    const Type type = function_.type(value);
    std::string sent = operand(value);
    if (type == Type::boolean) {
      const std::string condition = std::exchange(sent, new_register(Type::i32));
      out_.line("selp.b32 {}, 1, 0, {};", sent, condition);
    }
    out_.line("st.param.{} [{}], {};", parameter_type(type), place, sent);
  }

  void receive(Value value, std::string_view place) {
    const Type type = function_.type(value);
    const std::string received = type == Type::boolean ? new_register(Type::i32) : operand(value);
    out_.line("ld.param.{} {}, [{}];", parameter_type(type), received, place);
    if (type == Type::boolean) out_.line("setp.ne.b32 {}, {}, 0;", operand(value), received);
  }

  void print_call(const Instruction& call) {
    out_.line("{{");
    out_.indented([&] {
      std::vector<std::string> arguments;
      for (const Value value : call.operands) {
        arguments.push_back(format("argument{}", arguments.size()));
        out_.line(".param .{} {};", parameter_type(function_.type(value)), arguments.back());
        send(arguments.back(), value);
      }
      const bool returns = !call.results.empty();
      if (returns) out_.line("{};", declare_results("returned", function_.types(call.results)));
      out_.line("call {}{}, ({});", returns ? "(returned), " : "", symbol(module_, call.callee()),
                join(arguments, ", "));
      for (std::size_t index = 0; index < call.results.size(); ++index) {
        receive(call.results[index], format("returned+{}", result_slot * index));
      }
    });
    out_.line("}}");
  }

  void print_return(const Instruction& ret) {
    for (std::size_t index = 0; index < ret.operands.size(); ++index) {
      send(format("results+{}", result_slot * index), ret.operands[index]);
    }
    out_.line("ret;");
  }

  // --- Control -----------------------------------------------------------------------------------

  static std::string region_label(InstructionId construct, std::size_t region) {
    return format("$L{}_{}", construct.index, region);
  }

  static std::string end_label(InstructionId construct) {
    return format("$L{}_end", construct.index);
  }

  std::string target_label(const Instruction& jump) {
    if (jump.op == Op::repeat) return region_label(jump.target(), 0);
    exited_.insert(jump.target());
    return end_label(jump.target());
  }

  void print_construct(const Instruction& construct) {
    if (construct.op == Op::if_else) {
      print_if_else(construct);
    } else {
      if (construct.op == Op::loop) {
        move_all(construct.parameters(), construct.operands);
        out_.line("{}:", region_label(construct.id, 0));
        if (construct.attributes.unroll == Unroll::never) out_.line(".pragma \"nounroll\";");
      }
      print_region(construct.regions[0], construct.id);
    }
    if (exited_.contains(construct.id)) out_.line("{}:", end_label(construct.id));
  }

  /// A side of an `if_else` that can be one conditional jump. One that leaves for further away is
  /// preferred: ptxas only unrolls a loop whose test jumps out of it.
  std::optional<std::size_t> side_to_jump_for(const Instruction& branch) const {
    std::optional<std::size_t> chosen;
    for (const std::size_t side : {0U, 1U}) {
      const Instruction& first = function_.instructions[branch.regions[side].front()];
      if (first.op == Op::exit && first.target() != branch.id) return side;
      if (is_jump(first.op) && first.operands.empty()) chosen = side;
    }
    return chosen;
  }

  void print_if_else(const Instruction& branch) {
    const std::string condition = operand(branch.operands[0]);
    if (const auto side = side_to_jump_for(branch)) {
      const Instruction& jump = function_.instructions[branch.regions[*side].front()];
      // Results are invisible until their construct ends, so setting them early harms nothing.
      if (jump.op == Op::exit)
        move_all(function_.instructions[jump.target()].results, jump.operands);
      out_.line("@{}{} bra {};", side == 1 ? "!" : "", condition, target_label(jump));
      return print_region(branch.regions[1 - *side], branch.id);
    }
    out_.line("@!{} bra {};", condition, region_label(branch.id, 1));
    print_region(branch.regions[0], {});
    out_.line("{}:", region_label(branch.id, 1));
    print_region(branch.regions[1], branch.id);
  }

  void print_jump(const Instruction& jump, InstructionId next) {
    const Instruction& target = function_.instructions[jump.target()];
    move_all(jump.op == Op::exit ? target.results : target.parameters(), jump.operands);
    if (jump.op == Op::repeat || target.id != next) out_.line("bra {};", target_label(jump));
  }

  /// Assigns all at once: a source that an earlier move overwrites is saved first.
  void move_all(const Values& to, const Values& from) {
    std::vector<std::string> sources;
    for (std::size_t index = 0; index < to.size(); ++index) {
      const Value source = owner_of(from[index]);
      sources.push_back(operand(source));
      const auto overwrites = [&](Value target) { return owner_of(target) == source; };
      if (std::ranges::none_of(std::span(to).first(index), overwrites)) continue;
      const std::string saved = new_register(function_.type(source));
      out_.line("mov.{} {}, {};", type_of(source), saved, std::exchange(sources.back(), saved));
    }
    for (std::size_t index = 0; index < to.size(); ++index) {
      if (owner_of(to[index]) == owner_of(from[index])) continue;
      out_.line("mov.{} {}, {};", type_of(to[index]), operand(to[index]), sources[index]);
    }
  }

  const Module& module_;
  const Target& target_;
  const Function& function_;
  std::optional<passes::Uniformity> uniformity_;  ///< Of the entry, which alone has barriers.
  CodeWriter out_;
  Table<ValueInfo, Value> ties_;
  Table<ValueInfo, std::string> registers_;
  Table<ValueInfo, bool> needs_register_;
  std::array<unsigned, register_prefixes.size()> register_counts_{};
  std::set<InstructionId> exited_;  ///< Constructs whose end is the target of a branch.
};

}  // namespace

void print_signature(CodeWriter& out, const Module& module, FunctionId function) {
  const Function& facts = module.functions[function];
  std::size_t index = 0;
  const std::string parameters = join(facts.parameters, ", ", [&](Value parameter) {
    return format(".param .{} parameter{}", parameter_type(facts.type(parameter)), index++);
  });
  const std::string results = facts.result_types.empty()
                                  ? ""
                                  : format("({}) ", declare_results("results", facts.result_types));
  out.line(".func {}{}({})", results, symbol(module, function), parameters);
}

void print_body(CodeWriter& out, const Module& module, FunctionId function, const Target& target) {
  BodyPrinter(module, function, target).print(out);
}

}  // namespace kiln::cuda
