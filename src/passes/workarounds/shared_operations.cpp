#include "passes/workarounds/shared_operations.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "passes/analysis/long_runs.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/sizes.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

// --- Flattening ---

class Flattener final : public Rewriter {
 public:
  Flattener(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder), module_(module) {}

 private:
  void rewrite(const Instruction& branch) override {
    std::uint64_t size = 0;
    if (!can_flatten(branch, size) || size == 0) return void(copy(branch));
    const Values yes = run_side(branch.regions[0]);
    const Values no = run_side(branch.regions[1]);
    for (std::size_t index = 0; index < yes.size(); ++index) {
      bind(branch.results[index], build.select(map(branch.operands[0]), yes[index], no[index]));
    }
  }

  /// Adds to the size of its arithmetic.
  bool can_flatten(const Instruction& branch, std::uint64_t& size) const {
    const auto is_harmless = [&](InstructionId id) {
      const Instruction& step = source.instructions[id];
      size += emulated_size(module_, source, step);
      if (step.op == Op::exit) return step.target() == branch.id;
      return is_pure(step.op) || only_computes(module_, source, step) ||
             (step.op == Op::load && is_plain_access(step)) || can_flatten(step, size);
    };
    return branch.op == Op::if_else && std::ranges::all_of(branch.regions, [&](const Region& side) {
             return std::ranges::all_of(side, is_harmless);
           });
  }

  Values run_side(const Region& side) {
    rewrite_region({side.begin(), side.end() - 1});
    return map(source.instructions[side.back()].operands);
  }

  const Module& module_;
};

// --- Tables ---

/// What the steps of one case have in common.
struct Kind {
  Op op;
  std::uint32_t immediate;
  std::vector<Type> types;  ///< Of the operands, and then the result.

  auto operator<=>(const Kind&) const = default;
};

struct Row {
  std::uint64_t constant = 0;  ///< Which register 0 holds for this step.
  std::uint8_t kind = 0;
  std::uint8_t unused = 0;
  std::uint16_t result = 0;
  std::uint32_t operands = 0;  ///< Three registers, from the low bits up.
};
constexpr unsigned register_bits = 10;
constexpr std::uint32_t register_bytes = 8;

/// A run's steps as a table. A register is used again once its value has been read for the last
/// time.
class Program {
 public:
  /// `uses` counts those in the whole function.
  Program(const Module& module, const Function& function, const Region& steps,
          Table<ValueInfo, std::uint32_t> uses)
      : function_(function) {
    for (const InstructionId id : steps) take_inputs(function.instructions[id]);
    for (const InstructionId id : steps) {
      const Instruction& step = function.instructions[id];
      add_row(step, emulated_size(module, function, step), uses);
    }
    for (const InstructionId id : steps) {
      const Value result = function.instructions[id].result();
      if (uses[result] > 0) outputs.push_back(result);
    }
  }

  bool is_worth_it() const {
    return size_inlined_ > 3 * size_shared_ && registers <= 1U << register_bits &&
           kinds.size() <= UINT8_MAX;
  }

  std::vector<Kind> kinds;
  std::vector<Row> rows;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::map<Value, std::uint32_t> register_of;
  std::uint32_t registers = 1;

 private:
  /// The operand that comes from the step's row, or none.
  Value constant_of(const Instruction& step) const {
    const auto found = std::ranges::find_if(
        step.operands, [&](Value operand) { return function_.constant(operand).has_value(); });
    return found == step.operands.end() ? Value{} : *found;
  }

  void take_inputs(const Instruction& step) {
    for (const Value operand : step.operands) {
      if (operand == constant_of(step) || !register_of.emplace(operand, registers).second) continue;
      inputs.push_back(operand);
      ++registers;
    }
    register_of.emplace(step.result(), 0);
  }

  void add_row(const Instruction& step, std::uint64_t size, Table<ValueInfo, std::uint32_t>& uses) {
    Row& row = rows.emplace_back();
    Kind kind{step.op, step.immediate, {}};
    for (const Value operand : step.operands) {
      if (operand == constant_of(step)) {
        row.constant = function_.values[operand].bits;
      } else {
        row.operands |= register_of[operand] << (register_bits * kind.types.size());
        if (--uses[operand] == 0) free_.push_back(register_of[operand]);
      }
      kind.types.push_back(function_.type(operand));
    }
    kind.types.push_back(function_.type(step.result()));
    const auto known = std::ranges::find(kinds, kind);
    row.kind = static_cast<std::uint8_t>(known - kinds.begin());
    size_inlined_ += size;
    if (known == kinds.end()) {
      kinds.push_back(std::move(kind));
      size_shared_ += size;
    }
    if (free_.empty()) free_.push_back(registers++);
    row.result = static_cast<std::uint16_t>(register_of[step.result()] = free_.back());
    free_.pop_back();
  }

  const Function& function_;
  std::vector<std::uint32_t> free_;
  std::uint64_t size_inlined_ = 0;
  std::uint64_t size_shared_ = 500;  ///< The loop's own, and then some, since it is slower.
};

class Tabulator final : public Rewriter {
 public:
  Tabulator(const Function& function, Builder& builder, Module& module, bool iterations_are_free,
            bool& has_changed)
      : Rewriter(function, builder),
        module_(module),
        uses_(function.values),
        is_planned_(function.instructions),
        has_changed_(has_changed) {
    function.walk([&](const Instruction& instruction) {
      for (const Value operand : instruction.operands) ++uses_[operand];
    });
    plan(function.body, iterations_are_free);
  }

 private:
  void plan(const Region& region, bool enters_loops) {
    for (Run& run : cut_into_runs(module_, source, region)) {
      if (run.steps.empty()) continue;
      Program program(module_, source, run.steps, uses_);
      if (!program.is_worth_it()) continue;
      InstructionId first = run.steps.front();
      for (const Region* list : {&run.before, &run.steps, &run.after}) {
        for (const InstructionId id : *list) is_planned_[id] = true;
      }
      first = *std::ranges::find_if(region, [&](InstructionId id) {
        return id == first || (!run.before.empty() && id == run.before.front()) ||
               (!run.after.empty() && id == run.after.front());
      });
      planned_.emplace(first, std::pair(std::move(run), std::move(program)));
    }
    for (const InstructionId id : region) {
      const Instruction& construct = source.instructions[id];
      if (construct.op == Op::loop && !enters_loops) continue;
      for (const Region& inner : construct.regions) plan(inner, enters_loops);
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (!is_planned_[instruction.id]) return void(copy(instruction));
    const auto found = planned_.find(instruction.id);
    if (found == planned_.end()) return;
    const auto& [run, program] = found->second;
    for (const InstructionId id : run.before) copy(source.instructions[id]);
    emit_program(program);
    for (const InstructionId id : run.after) copy(source.instructions[id]);
    has_changed_ = true;
  }

  void emit_program(const Program& program) {
    const std::string bytes(reinterpret_cast<const char*>(program.rows.data()),
                            program.rows.size() * sizeof(Row));
    const Value table = build.address(
        module_.variables.add({"steps", Space::constant, bytes.size(), sizeof(Row), bytes}));
    registers_ = build.address(
        module_.variables.add({"registers", Space::local,
                               std::uint64_t{program.registers} * register_bytes, register_bytes}));
    for (const Value input : program.inputs)
      write(build.i32(program.register_of.at(input)), map(input));

    const Instruction& loop =
        build.append({Op::loop, {build.i32(0)}, 0, {.unroll = Unroll::never}});
    build.in_region(loop, 0, [&] {
      const Value number = loop.parameters()[0];
      emit_step(program, item(table, number, sizeof(Row)));
      const Value next = build.op(Op::add, {number, build.i32(1)});
      build.if_then(build.op(Op::eq, {next, build.i32(std::ssize(program.rows))}),
                    [&] { build.exit(loop); });
      build.repeat(loop, {next});
    });
    for (const Value output : program.outputs) {
      bind(output, as(source.type(output), read(build.i32(program.register_of.at(output)))));
    }
  }

  void emit_step(const Program& program, Value row) {
    const Value head = build.load(Type::i32, build.offset(row, offsetof(Row, kind)));
    const Value operands = build.load(Type::i32, build.offset(row, offsetof(Row, operands)));
    write(build.i32(0), build.load(Type::i64, row));
    Instruction choice{Op::switch_on, {field(head, 0, 8)}};
    for (std::uint32_t kind = 0; kind + 1 < program.kinds.size(); ++kind)
      choice.cases.push_back({kind, kind});
    const Instruction& cases = build.append(std::move(choice), {Type::i64});
    for (std::size_t number = 0; number < program.kinds.size(); ++number) {
      const Kind& kind = program.kinds[number];
      build.in_region(cases, number, [&] {
        Instruction step{kind.op, {}, kind.immediate};
        for (unsigned index = 0; index + 1 < kind.types.size(); ++index) {
          step.operands.push_back(
              as(kind.types[index], read(field(operands, index * register_bits, register_bits))));
        }
        build.exit(cases, {bits_of(build.append(std::move(step), {kind.types.back()}).result())});
      });
    }
    write(field(head, 16, 16), cases.result());
  }

  Value field(Value word, unsigned first, unsigned bits) {
    return build.op(Op::bit_and,
                    {build.op(Op::lshr, {word, build.i32(first)}), build.i32((1 << bits) - 1)});
  }
  Value item(Value array, Value index, std::uint32_t size) {
    return build.op(Op::offset,
                    {array, build.op(Op::zext, {build.op(Op::mul, {index, build.i32(size)})})});
  }
  Value read(Value number) {
    return build.load(Type::i64, item(registers_, number, register_bytes));
  }
  void write(Value number, Value value) {
    build.store(item(registers_, number, register_bytes), bits_of(value));
  }

  Value bits_of(Value value) {
    const Type type = build.type(value);
    if (type == Type::boolean) return build.select(value, build.i64(1), build.i64(0));
    if (is_float(type)) value = build.convert(Op::bitcast, integer_like(type), value);
    return bit_width(type) == 64 ? value : build.op(Op::zext, {value});
  }

  Value as(Type type, Value bits) {
    if (bit_width(type) < 64) bits = build.op(Op::low_word, {bits});
    if (type == Type::boolean) return build.op(Op::ne, {bits, build.i32(0)});
    return is_float(type) ? build.convert(Op::bitcast, type, bits) : bits;
  }

  Module& module_;
  Table<ValueInfo, std::uint32_t> uses_;
  Table<Instruction, bool> is_planned_;
  std::map<InstructionId, std::pair<Run, Program>>
      planned_;  ///< By the first instruction of each run.
  Value registers_;
  bool& has_changed_;
};

}  // namespace

std::uint64_t emulated_size(const Module& module) {
  return inlined_size(module, [&](const Function& function, const Instruction& instruction) {
    return emulated_size(module, function, instruction);
  });
}

bool is_slow_to_compile(const Module& module, bool doubles_are_native) {
  if (!doubles_are_native) return emulated_size(module) > 20'000;
  const auto count = [&](bool long_ones) {
    return inlined_size(module, [&](const Function& function, const Instruction& step) {
      const bool is_long = step.op == Op::fdiv || step.op == Op::sqrt || step.op == Op::call;
      return is_long == long_ones && emulated_size(module, function, step) != 0;
    });
  };
  // A table is no way to do sums and products that are one instruction each.
  return count(true) > std::max<std::uint64_t>(120, count(false) / 20);
}

bool flatten_long_branches(Module& module) {
  return rewrite_functions_with<Flattener>(module, is_one_of<Op::if_else>, module);
}

bool tabulate_long_runs(Module& module, bool iterations_are_free) {
  bool has_changed = false;
  for (Function& function : module.functions) {
    rewrite_function<Tabulator>(function, module, iterations_are_free, has_changed);
  }
  return has_changed;
}

}  // namespace kiln::passes
