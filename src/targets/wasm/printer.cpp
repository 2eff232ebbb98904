#include "targets/wasm/printer.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "support/code_writer.hpp"
#include "support/internal_error.hpp"
#include "targets/wasm/locals.hpp"
#include "targets/wasm/spelling.hpp"

namespace kiln::wasm {
namespace {

using namespace ir;

// The bytes that shuffles pick. Those for items of one byte come before those for two.
constexpr std::string_view upper_half = "8 9 10 11 12 13 14 15";
constexpr std::array<std::string_view, 2> spreading_lanes{
    "0 16 16 16 1 16 16 16 2 16 16 16 3 16 16 16", "0 1 16 17 2 3 18 19 4 5 20 21 6 7 22 23"};
constexpr std::array<std::string_view, 2> packing_lanes{"0 4 8 12 0 0 0 0 0 0 0 0 0 0 0 0",
                                                        "0 1 4 5 8 9 12 13 0 0 0 0 0 0 0 0"};

std::string symbol(const Module& module, FunctionId function) {
  return format("${}.{}", identifier(module.functions[function].name), function.index);
}

std::string clause(std::string_view keyword, std::span<const std::string_view> types) {
  return types.empty() ? "" : format(" ({} {})", keyword, join(types, " "));
}

class FunctionPrinter {
 public:
  FunctionPrinter(CodeWriter& out, const Module& module, FunctionId id)
      : out_(out), module_(module), id_(id), function_(module.functions[id]), locals_(function_) {}

  void print() {
    ensure(!function_.is_declaration(), "every builtin is linked");
    const std::span types(locals_.types());
    std::vector<std::string_view> results;
    for (const Type type : function_.result_types) {
      results.insert(results.end(), parts_of(type), type_name(type));
    }
    std::size_t parameters = 0;
    for (const Value parameter : function_.parameters) parameters += parts(parameter);
    out_.line("(func {}{}{}{}{}", symbol(module_, id_),
              id_ == module_.entry ? R"( (export "run"))" : "",
              clause("param", types.first(parameters)), clause("result", results),
              clause("local", types.subspan(parameters)));
    print_region(function_.body, {});
    out_.line(")");
  }

 private:
  // --- Values ------------------------------------------------------------------------------------

  unsigned parts(Value value) const { return parts_of(function_.type(value)); }

  /// A value of one part gives that for either.
  std::string get(Value value, unsigned part = 0) const {
    if (const auto constant = function_.constant(value)) return literal(*constant);
    return format("(local.get {})", locals_.index(value, part % parts(value)));
  }

  /// Each part of each, with a space before it.
  std::string get(const Values& values) const {
    std::string text;
    for (const Value value : values) {
      for (unsigned part = 0; part < parts(value); ++part) text += " " + get(value, part);
    }
    return text;
  }

  /// `expressions` leaves each part of each value on the stack, so all are read before any is set.
  void set(const Values& values, std::string_view expressions) {
    std::string opening;
    std::string closing;
    for (const Value value : values) {
      for (unsigned part = 0; part < parts(value); ++part) {
        opening += format("(local.set {} ", locals_.index(value, part));
        closing += ')';
      }
    }
    out_.line("{}{}{}", opening, expressions, closing);
  }

  void set_part(Value value, unsigned part, std::string_view expression) {
    out_.line("(local.set {} {})", locals_.index(value, part), expression);
  }

  void assign(const Values& to, const Values& from) {
    if (!to.empty()) set(to, get(from).substr(1));
  }

  std::string_view type_of(Value value) const { return type_name(function_.type(value)); }

  // --- Operations --------------------------------------------------------------------------------

  /// Running off the region's end is the same as an exit from `owner`.
  void print_region(const Region& region, InstructionId owner) {
    out_.indented([&] {
      for (const InstructionId id : region) {
        const Instruction& instruction = function_.instructions[id];
        if (locals_.is_needed(instruction)) print_instruction(instruction, owner);
      }
    });
  }

  void print_instruction(const Instruction& instruction, InstructionId owner) {
    switch (instruction.op) {
      case Op::load: return print_load(instruction);
      case Op::store: return print_store(instruction);
      case Op::load_lanes: return print_load_lanes(instruction);
      case Op::store_lanes: return print_store_lanes(instruction);
      case Op::extract:
      case Op::insert: return print_lane(instruction);
      case Op::atomic:
      case Op::compare_exchange: return print_atomic(instruction);
      case Op::fence: return print_fence(instruction.attributes);
      case Op::call:
        return set(instruction.results, format("(call {}{})", symbol(module_, instruction.callee()),
                                               get(instruction.operands)));
      case Op::block:
      case Op::if_else:
      case Op::switch_on:
      case Op::loop: return print_construct(instruction);
      case Op::exit:
        assign(function_.instructions[instruction.target()].results, instruction.operands);
        if (instruction.target() != owner) out_.line("br $b{}", instruction.immediate);
        return;
      case Op::repeat:
        assign(function_.instructions[instruction.target()].parameters(), instruction.operands);
        return out_.line("br $loop{}", instruction.immediate);
      case Op::ret: return out_.line("(return{})", get(instruction.operands));
      case Op::unreachable: return out_.line("unreachable");
      default: return print_pure(instruction);
    }
  }

  void print_pure(const Instruction& instruction) {
    const Values in = inputs_of(function_, instruction);
    const Value result = instruction.result();
    if (!in.empty() && parts(in[0]) > parts(result)) {
      return set({result}, format("(i8x16.shuffle {} {} {})", joining_lanes(instruction.op),
                                  expression(instruction, in, 0), expression(instruction, in, 1)));
    }
    for (unsigned part = 0; part < parts(result); ++part) {
      set_part(result, part, expression(instruction, in, part));
    }
  }

  std::string expression(const Instruction& instruction, const Values& in, unsigned part) const {
    const Type result = function_.type(instruction.result());
    const Type first = in.empty() ? result : function_.type(in.front());
    const Type last = in.empty() ? result : function_.type(in.back());
    const std::string_view form = pattern(instruction.op, result, first, last);
    if (form.empty()) throw InternalError(format("`{}` is not lowered", name(instruction.op)));
    const auto input = [&](std::size_t at) { return at < in.size() ? get(in[at], part) : ""; };
    const std::string lowered =
        part == 0 ? input(0) : format("(i8x16.shuffle {0} {0} {1} {1})", upper_half, input(0));
    return format(fmt::runtime(form), input(0), input(1), input(2), shape_name(first),
                  shape_name(result), part == 0 ? "low" : "high", lowered);
  }

  void print_lane(const Instruction& instruction) {
    const Values& in = instruction.operands;
    const Type type = function_.type(in[0]);
    const bool is_mask = element_of(type) == Type::boolean;
    const std::optional<Constant> place = function_.constant(in[1]);
    if (!place) throw InternalError("a lane is not a constant");
    const unsigned lanes_in_part = lanes / parts_of(type);
    const unsigned part = place->bits / lanes_in_part;
    const unsigned lane = place->bits % lanes_in_part;
    if (instruction.op == Op::extract) {
      const std::string item =
          format("({}.extract_lane {} {})", shape_name(type), lane, get(in[0], part));
      return set(instruction.results, is_mask ? format("(i32.and {} (i32.const 1))", item) : item);
    }
    const std::string item =
        is_mask ? format("(i32.sub (i32.const 0) {})", get(in[2])) : get(in[2]);
    set_part(instruction.result(), part,
             format("({}.replace_lane {} {} {})", shape_name(type), lane, get(in[0], part), item));
    if (parts_of(type) == 2) set_part(instruction.result(), 1 - part, get(in[0], 1 - part));
  }

  // --- Memory ------------------------------------------------------------------------------------

  /// What follows the instruction's name, for the bytes that lie so far into those of an access.
  std::string address(const Instruction& access, std::uint32_t skipped = 0,
                      std::string_view lane = "") const {
    const auto [base, start] = place_of(function_, access);
    const std::uint32_t offset = start + skipped;
    return format("{}{}{}", offset == 0 ? "" : format("offset={} ", offset), lane, get(base));
  }

  void print_load(const Instruction& load) {
    constexpr std::array<std::string_view, 3> widths{"", "8_u", "16_u"};
    std::uint32_t skipped = 0;
    for (const Value item : load.results) {
      set({item}, format("({}.load{} {})", type_of(item), widths.at(load.attributes.width),
                         address(load, skipped)));
      skipped += byte_size(function_.type(item));
    }
  }

  void print_store(const Instruction& store) {
    constexpr std::array<std::string_view, 3> widths{"", "8", "16"};
    std::uint32_t skipped = 0;
    for (const Value item : std::span(store.operands).subspan(1)) {
      out_.line("({}.store{} {} {})", type_of(item), widths.at(store.attributes.width),
                address(store, skipped), get(item));
      skipped += byte_size(function_.type(item));
    }
  }

  void print_load_lanes(const Instruction& load) {
    const unsigned width = load.attributes.width;
    if (width != 0) {
      return set(load.results, format("(i8x16.shuffle {} (v128.load{}_zero {}) {})",
                                      spreading_lanes.at(width - 1), 32 * width, address(load),
                                      literal({with_lanes(Type::i32, lanes), 0})));
    }
    for (unsigned part = 0; part < parts(load.result()); ++part) {
      set_part(load.result(), part, format("(v128.load {})", address(load, 16 * part)));
    }
  }

  void print_store_lanes(const Instruction& store) {
    const unsigned width = store.attributes.width;
    const Value items = store.operands.back();
    if (width != 0) {
      return out_.line("(v128.store{0}_lane {1} (i8x16.shuffle {2} {3} {3}))", 32 * width,
                       address(store, 0, "0 "), packing_lanes.at(width - 1), get(items));
    }
    for (unsigned part = 0; part < parts(items); ++part) {
      out_.line("(v128.store {} {})", address(store, 16 * part), get(items, part));
    }
  }

  /// WebAssembly's atomics are all sequentially consistent.
  void print_atomic(const Instruction& atomic) {
    const bool only_reads = atomic.op == Op::atomic && atomic.atomic_op() == AtomicOp::read;
    const Values operands(atomic.operands.begin() + (only_reads ? 2 : 1), atomic.operands.end());
    set(atomic.results, format("({}.{} {}{})", type_of(atomic.result()), atomic_name(atomic),
                               address(atomic), get(operands)));
  }

  /// A group's threads share a worker.
  void print_fence(const Attributes& fence) {
    if (fence.order != Order::relaxed && fence.scope == Scope::device) out_.line("atomic.fence");
  }

  // --- Control -----------------------------------------------------------------------------------

  void print_construct(const Instruction& construct) {
    const std::uint32_t number = construct.id.index;
    const RareList<Region>& regions = construct.regions;
    if (construct.op == Op::loop) {
      assign(construct.parameters(), construct.operands);
      out_.line("block $b{0} loop $loop{0}", number);
    } else if (construct.op == Op::if_else) {
      out_.line("{} if $b{}", get(construct.operands[0]), number);
      print_region(regions[0], construct.id);
      if (does_nothing(regions[1], construct)) return out_.line("end");
      out_.line("else");
    } else {
      out_.line("block $b{}", number);
      if (construct.op == Op::switch_on) print_cases(construct);
    }
    print_region(regions.back(), construct.id);
    out_.line("{}", construct.op == Op::loop ? "end end" : "end");
  }

  bool does_nothing(const Region& region, const Instruction& owner) const {
    const Instruction& first = function_.instructions[region[0]];
    return first.op == Op::exit && first.target() == owner.id && owner.results.empty();
  }

  static std::string case_label(const Instruction& choice, std::size_t region) {
    return format("$case{}.{}", choice.id.index, region);
  }

  /// Each region follows the end of a block of its own. The last is left to the caller.
  void print_cases(const Instruction& choice) {
    for (std::size_t left = choice.regions.size(); left > 0; --left) {
      out_.line("block {}", case_label(choice, left - 1));
    }
    out_.indented([&] { print_dispatch(choice); });
    for (std::size_t region = 0; region + 1 < choice.regions.size(); ++region) {
      out_.line("end");
      print_region(choice.regions[region], {});
    }
    out_.line("end");
  }

  /// Small values go through a table, and the others are compared one by one.
  void print_dispatch(const Instruction& choice) {
    const std::string selector = get(choice.operands[0]);
    const std::size_t longest_table = std::min<std::size_t>(8 * choice.cases.size(), 4096);
    const std::size_t otherwise = choice.regions.size() - 1;
    std::vector<std::size_t> table;
    for (const auto [value, region] : choice.cases) {
      if (value < longest_table) {
        table.resize(std::max<std::size_t>(table.size(), value + 1), otherwise);
        table[value] = region;
      } else {
        out_.line("(br_if {} (i32.eq {} {}))", case_label(choice, region), selector,
                  literal({Type::i32, value}));
      }
    }
    table.push_back(otherwise);
    out_.line("(br_table {} {})",
              join(table, " ", [&](std::size_t region) { return case_label(choice, region); }),
              selector);
  }

  CodeWriter& out_;
  const Module& module_;
  FunctionId id_;
  const Function& function_;
  Locals locals_;
};

}  // namespace

std::string print_wasm(const Module& module, const Target& target) {
  CodeWriter out;
  out.line("(module");
  out.indented([&] {
    out.line(R"((import "kiln" "memory" (memory 1 {}{})))", most_pages,
             target.shared ? " shared" : "");
    for (const FunctionId id : module.callees_first(module.entry)) {
      FunctionPrinter(out, module, id).print();
    }
  });
  out.line(")");
  return out.take();
}

}  // namespace kiln::wasm
