#include "ir/validate.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>

#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

bool fits_letter(char letter, Type type) {
  switch (letter) {
    case 'i':
    case 'I': return is_integer(type);
    case 'f':
    case 'F': return is_float(type);
    case 'l': return is_integer(type) || type == Type::boolean;
    case 'n': return is_integer(type) || type == Type::ptr;
    case 'B': return type == Type::boolean;
    case 'W': return type == Type::i32;
    case 'D': return type == Type::i64;
    case 'S': return type == Type::f32;
    case 'P': return type == Type::ptr;
    default: return is_scalar(type);
  }
}

Type one_lane_of(Type type) { return is_vector(type) ? element_of(type) : type; }

bool fits_signature(std::string_view signature, const Types& results, const Types& operands) {
  std::array<std::optional<Type>, 26> tied{};  // By lower-case letter.
  const auto fits = [&](std::string_view letters, const Types& types) {
    return std::ranges::equal(letters, types, [&](char letter, Type type) {
      if (letter < 'a') return fits_letter(letter, type);
      std::optional<Type>& first = tied[letter - 'a'];
      if (!first) first = type;
      return first == type && fits_letter(letter, type);
    });
  };
  const std::size_t colon = signature.find(':');
  return fits(signature.substr(0, colon), results) && fits(signature.substr(colon + 1), operands);
}

bool fits_vector_operation(Op op, const Types& results, const Types& operands) {
  const bool is_taken = op == Op::extract || op == Op::mask_bits || op == Op::store_lanes;
  const Types& list = is_taken ? operands : results;
  if (list.empty()) return false;
  const Type vector = op == Op::store_lanes ? list.back() : list.front();
  if (!is_vector(vector)) return false;
  const Type element = element_of(vector);
  const Type mask = with_lanes(Type::boolean, lanes_of(vector));
  const Type words = with_lanes(Type::i32, lanes_of(vector));
  const bool gathers = !operands.empty() && is_vector(operands[0]);
  const Type pointer = with_lanes(Type::ptr, gathers ? lanes_of(vector) : 1);
  const auto is = [&](const Types& gives, const Types& takes) {
    return results == gives && operands == takes;
  };
  switch (op) {
    case Op::broadcast: return is({vector}, {element});
    case Op::lane_numbers: return is({words}, {});
    case Op::extract: return is({element}, {vector, Type::i32});
    case Op::insert: return is({vector}, {vector, Type::i32, element});
    case Op::permute: return is({vector}, {vector, words});
    case Op::mask_bits: return is({Type::i32}, {mask});
    case Op::load_lanes: return vector != mask && is({vector}, {pointer, mask});
    case Op::store_lanes: return vector != mask && is({}, {pointer, mask, vector});
    default: return false;
  }
}

class FunctionValidator {
 public:
  FunctionValidator(const Module& module, FunctionId id)
      : module_(module),
        function_(module.functions[id]),
        is_entry_(id == module.entry),
        visible_(function_.values) {}

  void run() {
    if (!function_.is_declaration()) check_region(function_.body, function_.parameters, {});
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    throw MalformedInput(format("in function '{}', at instruction {} ({}): {}", function_.name,
                                position_, name(op_), rule));
  }

  /// `newest` is the greatest handle of the values that are visible in it, or that its constructs
  /// give.
  void check_region(const Region& region, const Values& parameters, Value newest) {
    require(!region.empty(), "a region is empty");
    for (const Value value : parameters) visible_[value] = true;
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      ++position_;
      op_ = instruction.op;
      require(is_terminator(op_) == (id == region.back()),
              "a region ends with its only terminator");
      require(enclosing_.empty() || enclosing_.back() < id,
              "its handle is below that of a construct around it");
      for (const ValueRange values : {instruction.results, instruction.parameters()}) {
        if (values.empty()) continue;
        const bool follows_parameters = !is_construct(op_) || function_.parameters.empty() ||
                                        function_.parameters.back() < values.front();
        require(follows_parameters && (!newest || newest < values.front()),
                "its values' handles are out of order");
        newest = values.back();
      }
      check(instruction);
      enclosing_.push_back(id);
      for (const Region& inner : instruction.regions) {
        check_region(inner, instruction.parameters(), newest);
      }
      enclosing_.pop_back();
      for (const Value result : instruction.results) visible_[result] = true;
    }
    for (const Value value : parameters) visible_[value] = false;
    for (const InstructionId id : region) {
      for (const Value result : function_.instructions[id].results) visible_[result] = false;
    }
  }

  void check(const Instruction& instruction) {
    for (const Value operand : instruction.operands) {
      require(function_.values.contains(operand), "an operand does not exist");
      require(visible_[operand] || function_.constant(operand), "an operand is not visible here");
    }
    check_immediate(instruction);
    Types operands = function_.types(instruction.operands);
    Types results = function_.types(instruction.results);
    const std::string_view signature = info(op_).signature;
    if (signature != "*" || op_ == Op::bitcast) reduce_to_one_lane(results, operands);
    require(signature == "*" ? fits_by_hand(instruction, results, operands)
                             : fits_signature(signature, results, operands),
            "the operands or results have the wrong number or types");
    if (is_access(op_) || is_lanes_access(op_)) check_access(instruction);
    if (op_ == Op::launch_index) require(is_entry_, "only the entry has a launch index");
    if (op_ == Op::fconvert) require(results != operands, "the two types are the same");
    if (op_ == Op::switch_on) check_cases(instruction);
  }

  /// An operation that works lane by lane is checked by its elements' types.
  void reduce_to_one_lane(Types& results, Types& operands) const {
    const bool computes = is_pure(op_) && results.size() == 1 && !operands.empty();
    const unsigned lanes = computes ? lanes_of(results[0]) : 1;
    const bool is_shift = op_ == Op::shl || op_ == Op::lshr || op_ == Op::ashr;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool may_be_scalar = index == 0 ? op_ == Op::select : is_shift;
      require(lanes_of(operands[index]) == lanes || (may_be_scalar && !is_vector(operands[index])),
              "an operand has the wrong number of lanes");
      operands[index] = one_lane_of(operands[index]);
    }
    if (computes) results[0] = one_lane_of(results[0]);
  }

  void check_immediate(const Instruction& instruction) const {
    switch (info(op_).immediate) {
      case Immediate::none:
      case Immediate::number: return;
      case Immediate::variable: return check_variable(instruction);
      case Immediate::function:
        return require(module_.functions.contains(instruction.callee()), "no such function");
      case Immediate::site: return require(module_.sites.contains(instruction.site()), "no site");
      case Immediate::construct:
        return require(std::ranges::count(enclosing_, instruction.target()) == 1,
                       "the target does not enclose the jump");
      case Immediate::axis: return require(instruction.axis() < 3, "no such axis");
      case Immediate::atomic_op:
        return require(instruction.immediate < atomic_op_names.size(), "no such atomic operation");
    }
  }

  void check_variable(const Instruction& instruction) const {
    const VariableId id = instruction.variable();
    require(module_.variables.contains(id), "no such variable");
    const Space space = module_.variables[id].space;
    if (op_ == Op::address && instruction.attributes.space == space) return;
    require((space == Space::buffer) == (op_ == Op::within), "`within` is the way to a buffer");
    require(space != Space::arguments || is_entry_, "only the entry names the arguments");
  }

  bool fits_by_hand(const Instruction& instruction, const Types& results,
                    const Types& operands) const {
    const auto storable = [](auto first, auto last) {
      return first != last && (is_integer(*first) || is_float(*first) || *first == Type::ptr) &&
             std::equal(first + 1, last, first);
    };
    if (is_terminator(op_) && !results.empty()) return false;
    switch (op_) {
      case Op::bitcast:
        return results.size() == 1 && operands.size() == 1 && results != operands &&
               is_scalar(results[0]) && is_scalar(operands[0]) &&
               bit_width(results[0]) == bit_width(operands[0]);
      case Op::load:
        return operands == Types{Type::ptr} && storable(results.begin(), results.end());
      case Op::store:
        return results.empty() && !operands.empty() && operands[0] == Type::ptr &&
               storable(operands.begin() + 1, operands.end());
      case Op::call: {
        const Function& callee = module_.functions[instruction.callee()];
        return operands == callee.types(callee.parameters) && results == callee.result_types;
      }
      case Op::block: return operands.empty();
      case Op::if_else: return operands == Types{Type::boolean};
      case Op::switch_on: return operands == Types{Type::i32};
      case Op::loop: return operands == function_.types(instruction.parameters());
      case Op::exit:
        return operands == function_.types(function_.instructions[instruction.target()].results);
      case Op::repeat: {
        const Instruction& loop = function_.instructions[instruction.target()];
        return loop.op == Op::loop && operands == function_.types(loop.parameters());
      }
      case Op::ret: return operands == function_.result_types;
      case Op::print: return results.empty() && operands == Types(operands.size(), Type::i64);
      case Op::assembly:
        return results.empty() && operands.size() >= 4 && operands[0] == Type::ptr &&
               std::all_of(operands.begin() + 1, operands.end(), is_integer);
      case Op::ptx:
        return results.size() <= operands.size() &&
               std::equal(results.begin(), results.end(), operands.begin());
      case Op::output:
        return results.empty() && (operands == Types{Type::i32} || operands == Types(4, Type::i32));
      case Op::trap: return operands.size() <= 2 && operands == Types(operands.size(), Type::i64);
      default: return fits_vector_operation(op_, results, operands);
    }
  }

  void check_access(const Instruction& access) const {
    const Attributes& attributes = access.attributes;
    const Type type = element_of(function_.accessed_type(access));
    require(std::has_single_bit(attributes.alignment), "the alignment is no power of two");
    if (attributes.width != 0) {
      require(attributes.width <= 2 && type == Type::i32 &&
                  (is_lanes_access(op_) || access.results.size() + access.operands.size() == 2),
              "a width is 1 or 2, and goes with one loaded or stored i32");
    }
    if (op_ == Op::atomic) {
      require(access.atomic_op() >= AtomicOp::fadd ? is_float(type) : is_integer(type),
              "the atomic operation does not suit the type");
    }
  }

  void check_cases(const Instruction& instruction) const {
    std::set<std::uint32_t> values;
    for (const Case& entry : instruction.cases) {
      require(values.insert(entry.value).second, "two cases have one value");
    }
  }

  const Module& module_;
  const Function& function_;
  bool is_entry_;
  Table<ValueInfo, bool> visible_;
  std::vector<InstructionId> enclosing_;
  int position_ = 0;
  Op op_ = Op::unreachable;
};

void validate_variable(const Module& module, const Variable& variable) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw MalformedInput(format("variable '{}': {}", variable.name, rule));
  };
  require(variable.space != Space::generic, "it has no space");
  require(std::has_single_bit(variable.alignment), "the alignment is no power of two");
  require(variable.bytes.size() == (variable.space == Space::constant ? variable.size : 0),
          "a constant, and nothing else, has all its bytes");
  for (const auto& [position, target] : variable.relocations) {
    const std::uint32_t size = module.pointer_bytes;
    require(position % size == 0 && position / size < variable.bytes.size() / size,
            "a pointer is misaligned or outside its bytes");
    require(module.variables.contains(target) && module.variables[target].space == Space::constant,
            "a pointer's target is no constant");
  }
  const auto in_arguments = [&](std::uint64_t offset, std::uint64_t size) {
    return variable.space == Space::arguments && offset + size <= variable.size;
  };
  for (const auto& [offset, bytes] : variable.known) {
    require(in_arguments(offset, bytes.size()), "known bytes lie outside the arguments");
  }
  for (const auto& [offset, buffer, alignment] : variable.views) {
    require(in_arguments(offset, byte_size(Type::ptr)), "a view lies outside the arguments");
    require(module.variables.contains(buffer) && module.variables[buffer].space == Space::buffer,
            "a view's target is no buffer");
    require(std::has_single_bit(alignment), "a view's alignment is no power of two");
  }
}

void validate_no_recursion(const Module& module) {
  Table<Function, bool> finished(module.functions);
  for (const FunctionId id : module.callees_first()) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::call && !finished[instruction.callee()]) {
        throw MalformedInput(format("function '{}' is recursive", function.name));
      }
    });
    finished[id] = true;
  }
}

}  // namespace

void validate(const Module& module) {
  if (module.entry && !module.functions.contains(module.entry)) {
    throw MalformedInput("the entry does not exist");
  }
  if (module.pointer_bytes != 4 && module.pointer_bytes != 8) {
    throw MalformedInput("a pointer has 4 bytes or 8");
  }
  for (const Variable& variable : module.variables) validate_variable(module, variable);
  for (const FunctionId id : module.functions.handles()) FunctionValidator(module, id).run();
  validate_no_recursion(module);
}

}  // namespace kiln::ir
