#include "ir/interpret.hpp"

#include <algorithm>
#include <cstring>

#include "ir/evaluate.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

// A pointer is a tag, its variable and its offset. The tag is there so that `snapshot` can tell
// pointers from numbers; as a double it is a signalling NaN.
constexpr unsigned offset_bits = 28;
constexpr unsigned tag_shift = 44;
constexpr std::uint64_t pointer_tag = 0xFFF4B;

std::uint64_t start_of(VariableId variable) {
  return pointer_tag << tag_shift | std::uint64_t{variable.index} << offset_bits;
}

VariableId variable_of(std::uint64_t pointer) {
  if (pointer >> tag_shift != pointer_tag) return {};
  return {static_cast<std::uint32_t>((pointer & low_bits(tag_shift)) >> offset_bits)};
}

std::uint64_t read_word(const std::string& bytes, std::uint64_t position) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[position], sizeof word);
  return word;
}

}  // namespace

class Interpreter::Frame {
 public:
  Frame(Interpreter& machine, const Function& function)
      : machine_(machine), function_(function), bits_(function.values) {}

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
      assign(construct.parameters, operands(*source));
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
    switch (instruction.op) {
      case Op::call: return machine_.call(instruction.callee(), in);
      case Op::address: return {{type, start_of(instruction.variable())}};
      case Op::within:
      case Op::to_space: return in;
      case Op::launch_index: return {{type, machine_.launch_index[instruction.axis()]}};
      case Op::load:
      case Op::store: return access(instruction, in);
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

  Constants access(const Instruction& instruction, const Constants& in) {
    const Type type = function_.accessed_type(instruction);
    const std::uint32_t total = function_.accessed_bytes(instruction);
    const std::uint32_t size = std::min(total, byte_size(type));
    if (in[0].bits % instruction.attributes.alignment != 0) {
      throw InterpreterStopped("an access is less aligned than it claims");
    }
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

  Constants operands(const Instruction& instruction) const {
    Constants list;
    list.reserve(instruction.operands.size());
    for (const Value value : instruction.operands) {
      list.push_back({function_.type(value), function_.values[value].bits.value_or(bits_[value])});
    }
    return list;
  }

  void assign(const Values& values, const Constants& constants) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      bits_[values[index]] = constants[index].bits;
    }
  }

  Interpreter& machine_;
  const Function& function_;
  Table<ValueInfo, std::uint64_t> bits_;
};

Interpreter::Interpreter(const Module& module) : module_(module), memory_(module.variables) {
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    if (variable.size > low_bits(offset_bits)) throw InterpreterStopped("a variable is too large");
    memory_[id] = variable.bytes;
    memory_[id].resize(variable.size);
    for (const auto& [position, target] : variable.relocations) {
      const std::uint64_t pointer = start_of(target) + read_word(variable.bytes, position);
      store(start_of(id) + position, {Type::ptr, pointer}, sizeof pointer);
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

Variable Interpreter::snapshot(VariableId id) const {
  Variable variable = module_.variables[id];
  variable.space = Space::constant;
  variable.bytes = memory_[id];
  variable.relocations.clear();
  for (std::uint64_t position = 0; position + 8 <= variable.size; position += 8) {
    const std::uint64_t word = read_word(variable.bytes, position);
    const VariableId target = variable_of(word);
    if (!module_.variables.contains(target)) continue;
    const std::uint64_t offset = word - start_of(target);
    std::memcpy(&variable.bytes[position], &offset, sizeof offset);
    variable.relocations.push_back({position, target});
  }
  return variable;
}

char* Interpreter::locate(std::uint64_t pointer, std::uint32_t size) {
  const VariableId variable = variable_of(pointer);
  const std::uint64_t offset = pointer & low_bits(offset_bits);
  if (!module_.variables.contains(variable) || offset + size > memory_[variable].size()) {
    throw InterpreterStopped("it accesses memory out of bounds");
  }
  return &memory_[variable][offset];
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
