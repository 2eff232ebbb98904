#include "ir/interpret.hpp"

#include <algorithm>
#include <cstring>

#include "ir/evaluate.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

/// Where variables go. Each starts at a multiple of `step`, with at least that much free after it.
struct AddressSpace {
  std::uint64_t start;
  std::uint64_t step;
  std::uint64_t largest_variable;
  std::uint64_t last;
};

// These are far from common numbers, so that `snapshot` can tell them from pointers. As doubles,
// the long addresses are signalling NaNs.
constexpr AddressSpace long_addresses{0xFFF4B000'00000000, 1 << 28, low_bits(28), low_bits(64)};
constexpr AddressSpace short_addresses{0x4B000000, 1 << 12, low_bits(28), low_bits(32)};

}  // namespace

class Interpreter::Frame {
 public:
  Frame(Interpreter& machine, const Function& function)
      : machine_(machine), function_(function), places_(function.values) {
    for (const Value value : function.values.handles()) {
      const ValueInfo& facts = function.values[value];
      places_[value] = bits_.size();
      bits_.resize(bits_.size() + lanes_of(facts.type), facts.bits);
    }
  }

  Constants run(const Constants& arguments) {
    assign(function_.parameters, arguments);
    return operands(run(function_.body));
  }

 private:
  /// Returns the terminator that leaves the region.
  const Instruction& run(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (machine_.steps_left-- == 0) throw InterpreterStopped("it runs for too long");
      if (instruction.op == Op::unreachable) throw InterpreterStopped("it reaches `unreachable`");
      if (instruction.op == Op::trap) {
        throw InterpreterStopped(machine_.module_.sites[instruction.site()].message);
      }
      if (is_terminator(instruction.op)) return instruction;
      if (!is_construct(instruction.op)) {
        assign(instruction.results, execute(instruction));
        continue;
      }
      const Instruction& jump = run_construct(instruction);
      if (jump.op != Op::exit || jump.target() != id) return jump;
      assign(instruction.results, operands(jump));
    }
    throw InterpreterStopped("a region has no terminator");
  }

  const Instruction& run_construct(const Instruction& construct) {
    if (construct.op != Op::loop) return run(construct.regions[chosen_region(construct)]);
    for (const Instruction* source = &construct;;) {
      assign(construct.parameters(), operands(*source));
      source = &run(construct.regions[0]);
      if (source->op != Op::repeat || source->target() != construct.id) return *source;
    }
  }

  std::size_t chosen_region(const Instruction& construct) const {
    return construct.op == Op::block ? 0 : construct.region_for(operands(construct)[0].bits);
  }

  Constants execute(const Instruction& instruction) {
    Constants in = operands(instruction);
    const Type type =
        instruction.results.empty() ? Type::boolean : function_.type(instruction.result());
    const auto lane_of = [&](std::size_t at, std::size_t lanes) { return in[at].bits % lanes; };
    switch (instruction.op) {
      case Op::call: return machine_.call(instruction.callee(), in);
      case Op::extract: return {in[lane_of(in.size() - 1, in.size() - 1)]};
      case Op::insert: in[lane_of(lanes_of(type), lanes_of(type))] = in.back(); return in;
      case Op::mask_bits: {
        std::uint64_t bits = 0;
        for (std::size_t lane = 0; lane < in.size(); ++lane) bits |= in[lane].bits << lane;
        return {{type, bits}};
      }
      case Op::store_lanes: return execute_lanes(instruction, function_.accessed_type(instruction));
      default: break;
    }
    return is_vector(type) ? execute_lanes(instruction, type) : execute(instruction, type, in);
  }

  Constants execute_lanes(const Instruction& instruction, Type vector) {
    Constants results;
    for (unsigned lane = 0; lane < lanes_of(vector); ++lane) {
      Constants in;
      for (const Value operand : instruction.operands) in.push_back(read(operand, lane));
      results.push_back(execute_lane(instruction, element_of(vector), lane, in));
    }
    return results;
  }

  Constant execute_lane(const Instruction& instruction, Type type, unsigned lane, Constants in) {
    if (instruction.op == Op::broadcast) return in[0];
    if (instruction.op == Op::lane_numbers) return {type, lane};
    if (instruction.op == Op::permute) return read(instruction.operands[0], in[1].bits);
    if (!is_lanes_access(instruction.op)) return execute(instruction, type, in)[0];
    if (in[1].bits == 0) return {type, 0x5EED'5EED};  // Unlikely to be right by chance.

    const Attributes& attributes = instruction.attributes;
    const std::uint32_t size = attributes.width != 0 ? attributes.width : byte_size(type);
    if (!is_vector(function_.type(instruction.operands[0])))
      in[0].bits += std::uint64_t{lane} * size;
    check_alignment(instruction, in[0]);
    if (instruction.op == Op::store_lanes) machine_.store(in[0].bits, in[2], size);
    return machine_.load(in[0].bits, type, size);
  }

  Constants execute(const Instruction& instruction, Type type, const Constants& in) {
    switch (instruction.op) {
      case Op::address: return {{type, machine_.starts_[instruction.variable().index]}};
      case Op::within:
      case Op::to_space: return in;
      case Op::opaque_zero: return {{type, 0}};
      case Op::word: return {{type, in[0].bits + in[1].bits * byte_size(Type::i32)}};
      case Op::launch_index: return {{type, machine_.launch_index[instruction.axis()]}};
      case Op::load:
      case Op::store: return access(instruction, in);
      case Op::atomic:
        if (instruction.atomic_op() != AtomicOp::read) return {compute(instruction.op, type, in)};
        return {machine_.load(in[0].bits, type, byte_size(type))};
      case Op::compare_exchange: {
        const Constant old = machine_.load(in[0].bits, type, byte_size(type));
        if (old == in[1]) machine_.store(in[0].bits, in[2], byte_size(type));
        return {old};
      }
      case Op::mad: {  // Unfused, like the host code that an initialiser stands for.
        const Constant product = compute(Op::fmul, type, {in[0], in[1]});
        return {compute(Op::fadd, type, {product, in[2]})};
      }
      default: return {compute(instruction.op, type, in)};
    }
  }

  static Constant compute(Op op, Type type, const Constants& in) {
    if (const auto result = evaluate(op, type, in)) return *result;
    throw InterpreterStopped(format("`{}` needs a running kernel", name(op)));
  }

  static void check_alignment(const Instruction& access, Constant pointer) {
    if (pointer.bits % access.attributes.alignment != 0) {
      throw InterpreterStopped("an access is less aligned than it claims");
    }
  }

  Constants access(const Instruction& instruction, const Constants& in) {
    const Type type = function_.accessed_type(instruction);
    const std::uint32_t total = function_.accessed_bytes(instruction);
    const std::uint32_t size = std::min(total, byte_size(type));
    check_alignment(instruction, in[0]);
    Constants loaded;
    for (std::uint32_t at = 0; at < total; at += size) {
      if (instruction.op == Op::load) {
        loaded.push_back(machine_.load(in[0].bits + at, type, size));
      } else {
        machine_.store(in[0].bits + at, in[1 + at / size], size);
      }
    }
    return loaded;
  }

  /// The lane counts modulo the length, so a scalar serves for any.
  Constant read(Value value, std::size_t lane) const {
    const Type type = function_.type(value);
    return {element_of(type), bits_[places_[value] + lane % lanes_of(type)]};
  }

  Constants operands(const Instruction& instruction) const {
    Constants list;
    list.reserve(instruction.operands.size());
    for (const Value value : instruction.operands) {
      for (unsigned lane = 0; lane < lanes_of(function_.type(value)); ++lane) {
        list.push_back(read(value, lane));
      }
    }
    return list;
  }

  void assign(const Values& values, const Constants& constants) {
    auto next = constants.begin();
    for (const Value value : values) {
      for (unsigned lane = 0; lane < lanes_of(function_.type(value)); ++lane) {
        bits_[places_[value] + lane] = next++->bits;
      }
    }
  }

  Interpreter& machine_;
  const Function& function_;
  Table<ValueInfo, std::size_t> places_;  ///< Of each value's first lane in `bits_`.
  std::vector<std::uint64_t> bits_;
};

Interpreter::Interpreter(const Module& module, std::uint32_t placement)
    : module_(module), memory_(module.variables) {
  const AddressSpace& space = module.pointer_bytes == 4 ? short_addresses : long_addresses;
  starts_.push_back(space.start + placement * space.step);
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    starts_.push_back(starts_.back() + round_up(variable.size, space.step) + space.step);
    if (variable.size > space.largest_variable || starts_.back() > space.last) {
      throw InterpreterStopped("a variable is too large");
    }
    memory_[id] = variable.bytes;
    memory_[id].resize(variable.size);
  }
  for (const VariableId id : module.variables.handles()) {
    for (const auto& [position, target] : module.variables[id].relocations) {
      const std::uint64_t pointer = starts_[target.index] + stored_pointer(id, position);
      store(starts_[id.index] + position, {Type::ptr, pointer}, module.pointer_bytes);
    }
  }
}

Interpreter::Constants Interpreter::call(FunctionId id, const Constants& arguments) {
  const Function& function = module_.functions[id];
  if (intercept) {
    if (std::optional<Constants> results = intercept(function, arguments)) return *results;
  }
  if (function.is_declaration()) throw InterpreterStopped(format("{} has no body", function.name));
  return Frame(*this, function).run(arguments);
}

Variable Interpreter::snapshot(VariableId id, const Interpreter* twin) const {
  Variable variable = module_.variables[id];
  variable.space = Space::constant;
  variable.bytes = memory_[id];
  variable.relocations.clear();
  const std::uint32_t size = module_.pointer_bytes;
  for (std::uint64_t position = 0; position + size <= variable.size; position += size) {
    const std::uint64_t word = stored_pointer(id, position);
    const VariableId target = variable_of(word);
    if (!target || (twin && twin->stored_pointer(id, position) == word)) continue;
    const std::uint64_t offset = word - starts_[target.index];
    std::memcpy(&variable.bytes[position], &offset, size);
    variable.relocations.push_back({position, target});
  }
  return variable;
}

VariableId Interpreter::variable_of(std::uint64_t pointer) const {
  const auto next = std::ranges::upper_bound(starts_, pointer);
  if (next == starts_.begin() || next == starts_.end()) return {};
  return {static_cast<std::uint32_t>(next - starts_.begin() - 1)};
}

std::uint64_t Interpreter::stored_pointer(VariableId variable, std::uint64_t position) const {
  std::uint64_t word = 0;
  std::memcpy(&word, &memory_[variable][position], module_.pointer_bytes);
  return word;
}

char* Interpreter::locate(std::uint64_t pointer, std::uint32_t size) {
  pointer &= low_bits(8 * module_.pointer_bytes);
  const VariableId variable = variable_of(pointer);
  if (!variable || pointer - starts_[variable.index] + size > memory_[variable].size()) {
    throw InterpreterStopped("it accesses memory out of bounds");
  }
  return &memory_[variable][pointer - starts_[variable.index]];
}

Constant Interpreter::load(std::uint64_t pointer, Type type, std::uint32_t size) {
  Constant value{type, 0};
  std::memcpy(&value.bits, locate(pointer, size), size);
  return value;
}

void Interpreter::store(std::uint64_t pointer, Constant value, std::uint32_t size) {
  std::memcpy(locate(pointer, size), &value.bits, size);
}

}  // namespace kiln::ir
