#include "support/random_ir.hpp"

#include <algorithm>
#include <random>

#include "ir/builder.hpp"
#include "ir/interpret.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::testing {

using namespace ir;

namespace {

constexpr std::int64_t variable_size = 64;
constexpr std::uint32_t variable_alignment = 16;

class FunctionGenerator {
 public:
  FunctionGenerator(Module& module, Function& function, std::mt19937_64& random)
      : module_(module), build_(function), random_(random) {}

  void run(const Types& parameters) {
    Function& function = build_.function();
    function.result_types = {Type::i64};
    for (const Type type : parameters) visible_.push_back(function.add_parameter(type));
    for (const VariableId id : module_.variables.handles()) {
      const Space space = module_.variables[id].space;
      if (space == Space::shared) visible_.push_back(build_.address(id));
      if (space == Space::constant) table_ = build_.address(id);
    }
    add_local();
    add_local();
    pointer_cell_ = build_.address(module_.variables.add({"cell", Space::local, 8, 8}));
    build_.store(pointer_cell_, any(Type::ptr));
    statements(12);
    build_.ret({digest()});
  }

 private:
  struct Target {
    const Instruction* construct;
    Value next_counter;  ///< Of a loop.
  };

  std::int64_t below(std::size_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  Type integer_type() { return one_of({Type::i32, Type::i64}); }

  Value constant(Type type) {
    const std::uint64_t power = std::uint64_t{1} << below(bit_width(type));
    const std::uint64_t small = below(12);
    return build_.constant(type, one_of<std::uint64_t>({0, 1, small, 0 - small, power, power - 1,
                                                        0 - power, low_bits(32), random_()}));
  }

  /// Recent values are the likeliest, so that instructions form the chains that peepholes match.
  Value any(Type type) {
    Value found;
    for (auto at = visible_.rbegin(); at != visible_.rend() && (!found || one_in(2)); ++at) {
      at = std::find_if(at, visible_.rend(),
                        [&](Value value) { return build_.type(value) == type; });
      if (at == visible_.rend()) break;
      found = *at;
    }
    return found && (type == Type::ptr || !one_in(6)) ? found : constant(type);
  }

  Values any(const Types& types) {
    Values values;
    for (const Type type : types) values.push_back(any(type));
    return values;
  }

  Types some_types() {
    Types types(below(3));
    for (Type& type : types) type = one_of({Type::i32, Type::i64, Type::boolean, Type::ptr});
    return types;
  }

  void add_local() {
    const Value local = build_.address(
        module_.variables.add({"local", Space::local, variable_size, variable_alignment}));
    for (std::int64_t at = 0; at < variable_size; at += 8) {
      build_.store(build_.offset(local, at), any(Type::i64));
    }
    // A pointer that is visible tends to escape, and the other variables can be promoted.
    (one_in(3) ? visible_ : private_locals_).push_back(local);
  }

  Value digest() {
    Value sum = build_.i64(0);
    for (Value value : Values(visible_)) {
      if (build_.type(value) == Type::boolean)
        value = build_.select(value, build_.i32(1), build_.i32(2));
      if (build_.type(value) == Type::i32) value = build_.op(Op::zext, {value});
      if (build_.type(value) != Type::i64) continue;
      sum = build_.op(Op::add, {build_.op(Op::mul, {sum, build_.i64(31)}), value});
    }
    return sum;
  }

  Value arithmetic() {
    const Type type = integer_type();
    const Value a = any(type);
    const Value b = one_in(2) ? constant(type) : any(type);
    switch (below(9)) {
      case 0: {
        const auto count =
            one_of<std::int64_t>({0, 8, bit_width(type) / 2, below(bit_width(type))});
        return build_.op(one_of({Op::shl, Op::lshr, Op::ashr}), {a, build_.i32(count)});
      }
      case 1: return division(a);
      case 2:
        return build_.op(one_of({Op::eq, Op::ne, Op::slt, Op::sle, Op::ult, Op::ule}), {a, b});
      case 3:
        return build_.op(type == Type::i64 ? Op::low_word : one_of({Op::zext, Op::sext}), {a});
      case 4: {
        const Type chosen = one_of({type, type, Type::boolean, Type::ptr});
        return build_.op(Op::select, any({Type::boolean, chosen, chosen}));
      }
      case 5: {
        const Op op = one_of({Op::bit_and, Op::bit_or, Op::bit_xor});
        return build_.op(op, one_in(3) ? any({Type::boolean, Type::boolean}) : Values{a, b});
      }
      default:
        return build_.op(one_of({Op::add, Op::add, Op::sub, Op::mul, Op::bit_and, Op::bit_or,
                                 Op::umul_high, Op::smin, Op::umax}),
                         {a, b});
    }
  }

  Value division(Value dividend) {
    const Value divisor = constant(build_.type(dividend));
    const std::int64_t number =
        build_.function().constant(divisor).value_or(Constant{}).as_signed();
    if (number == 0 || number == -1) return dividend;
    return build_.op(one_of({Op::sdiv, Op::udiv, Op::srem, Op::urem}), {dividend, divisor});
  }

  /// An aligned place for `size` bytes in the variable that starts at `base`.
  Value place(Value base, std::int64_t size) {
    if (!one_in(4)) return build_.offset(base, size * below(4));
    const Value varying = build_.op(Op::bit_and, {any(Type::i32), build_.i32(3)});
    const Value index =
        build_.op(Op::add, {varying, build_.i32(below(5))}, {.no_signed_wrap = true});
    const Value wide = build_.op(one_of({Op::sext, Op::zext}), {index});
    return build_.op(Op::offset, {base, build_.op(Op::mul, {wide, build_.i64(size)})});
  }

  void accesses() {
    const bool is_private = !private_locals_.empty() && one_in(2);
    const Value base = is_private ? private_locals_[below(private_locals_.size())] : any(Type::ptr);
    const Type type = one_of({Type::i32, Type::i32, Type::i64, Type::f32});
    const Type integer = integer_like(type);
    const auto width = static_cast<std::uint8_t>(type == Type::i32 ? below(3) : 0);
    const std::int64_t size = width != 0 ? width : byte_size(type);
    for (std::int64_t left = 1 + below(5); left > 0; --left) {
      if (one_in(2)) {
        const Value value =
            type == integer ? any(type) : build_.convert(Op::bitcast, type, any(integer));
        build_.store(place(base, size), value, {.width = width});
      } else {
        const Value value =
            build_.load(type, place(one_in(8) ? table_ : base, size), {.width = width});
        visible_.push_back(type == integer ? value : build_.convert(Op::bitcast, integer, value));
      }
    }
  }

  void pointer_through_memory() {
    if (one_in(2)) return visible_.push_back(build_.load(Type::ptr, pointer_cell_));
    const Value bits = build_.convert(Op::bitcast, Type::i64, any(Type::ptr));
    build_.store(pointer_cell_, build_.op(Op::low_word, {bits}));
    build_.store(build_.offset(pointer_cell_, 4),
                 build_.op(Op::low_word, {build_.op(Op::lshr, {bits, build_.i32(32)})}));
  }

  void call() {
    if (module_.functions.size() == 0) return;
    const FunctionId id{static_cast<std::uint32_t>(below(module_.functions.size()))};
    const Function& callee = module_.functions[id];
    show(build_.call(id, any(callee.types(callee.parameters)), callee.result_types));
  }

  void show(const Values& values) { visible_.insert(visible_.end(), values.begin(), values.end()); }

  void jump(const Target& target, bool repeats) {
    const Function& function = build_.function();
    if (!repeats || !target.next_counter) {
      return build_.exit(*target.construct, any(function.types(target.construct->results)));
    }
    Values next = any(function.types(target.construct->parameters()));
    next[0] = target.next_counter;
    build_.repeat(*target.construct, next);
  }

  /// Returns the counter's next value.
  Value count_iteration(const Instruction& loop, Value limit) {
    const Value counter = loop.parameters()[0];
    if (one_in(2)) accesses();  // These run at least once.
    build_.if_then(build_.op(Op::sle, {limit, counter}), [&] { jump({&loop, {}}, false); });
    show(loop.parameters());
    return build_.op(Op::add, {counter, build_.i32(1)});
  }

  void construct() {
    Instruction draft{one_of({Op::block, Op::if_else, Op::if_else, Op::switch_on, Op::loop})};
    const Value small =
        one_in(2) ? build_.i32(below(5)) : build_.op(Op::bit_and, {any(Type::i32), build_.i32(3)});
    if (draft.op == Op::if_else) draft.operands = {any(Type::boolean)};
    if (draft.op == Op::switch_on) {
      draft.operands = {small};
      for (const Case entry : {Case{0, 0}, {2, 1}, {3, 0}}) draft.cases.push_back(entry);
    }
    if (draft.op == Op::loop) {
      draft.operands = any(some_types());
      draft.operands.insert(draft.operands.begin(), build_.i32(0));
    }
    const Instruction& made = build_.append(draft, some_types());
    for (std::size_t index = 0; index < made.regions.size(); ++index) {
      const std::size_t outside = visible_.size();
      build_.in_region(made, index, [&] {
        targets_.push_back({&made, made.op == Op::loop ? count_iteration(made, small) : Value{}});
        statements(below(5));
        jump(one_in(5) ? targets_[below(targets_.size())] : targets_.back(), !one_in(8));
        targets_.pop_back();
      });
      visible_.resize(outside);
    }
    show(made.results);
  }

  void statements(std::int64_t count) {
    for (; count > 0; --count) {
      const std::int64_t kind = below(12);
      if (kind < 3 && targets_.size() < 3) {
        construct();
      } else if (kind == 3 || kind == 4) {
        accesses();
      } else if (kind == 5) {
        one_in(2) ? call() : pointer_through_memory();
      } else {
        for (std::int64_t left = 1 + below(4); left > 0; --left) visible_.push_back(arithmetic());
      }
    }
  }

  Module& module_;
  Builder build_;
  std::mt19937_64& random_;
  Values visible_;  ///< Each pointer here is the start of a variable that may be written.
  Values private_locals_;
  Value table_;
  Value pointer_cell_;
  std::vector<Target> targets_;
};

}  // namespace

Module random_module(std::uint32_t seed) {
  std::mt19937_64 random(seed);
  Module module;
  std::string bytes(variable_size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  module.variables.add({"table", Space::constant, variable_size, variable_alignment, bytes});
  for (const char* name : {"first", "second"}) {
    module.variables.add({name, Space::shared, variable_size, variable_alignment});
  }
  const auto add_function = [&](const Types& parameters) {
    Function function;
    function.name = format("function{}", module.functions.size());
    function.noinline = random() % 3 == 0;
    FunctionGenerator(module, function, random).run(parameters);
    return module.functions.add(std::move(function));
  };
  for (std::uint64_t left = random() % 3; left > 0; --left) add_function({Type::i32, Type::ptr});
  module.entry = add_function({Type::i32, Type::i32, Type::i64});
  return module;
}

std::vector<std::string> observe(const Module& module) {
  std::vector<std::string> seen;
  Interpreter machine(module);
  for (const std::uint64_t bits :
       {0ULL, 7ULL, ~0ULL, 0x8000000080000000ULL, 0x123456789ABCDEF1ULL}) {
    const Interpreter::Constants arguments{
        {Type::i32, bits & low_bits(32)}, {Type::i32, bits >> 32}, {Type::i64, bits}};
    seen.push_back(format("result {:#x}", machine.call(module.entry, arguments)[0].bits));
    for (const VariableId id : module.variables.handles()) {
      // The optimiser may remove a variable that stays all zeros.
      const std::string bytes = machine.snapshot(id).bytes;
      if (module.variables[id].space != Space::shared || bytes == std::string(bytes.size(), '\0'))
        continue;
      seen.push_back(module.variables[id].name + " " + bytes);
    }
  }
  return seen;
}

}  // namespace kiln::testing
