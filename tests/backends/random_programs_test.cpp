// Random programs against the interpreter, for the shapes of control flow that nobody thinks of.

#include <cstring>

#include "backends/engine_test.hpp"
#include "ir/builder.hpp"
#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "support/random_ir.hpp"

namespace kiln::testing {
namespace {

using namespace ir;

constexpr std::uint64_t input = 0x1234'5678'9ABC'DEF1;

/// The result, and then the bytes of each shared variable.
Words interpret(const Module& program) {
  Interpreter machine(program);
  const Interpreter::Constants arguments{
      {Type::i32, input & 0xFFFF'FFFF}, {Type::i32, input >> 32}, {Type::i64, input}};
  Words words{machine.call(program.entry, arguments)[0].bits, 0};
  for (const VariableId id : program.variables.handles()) {
    if (program.variables[id].space != Space::shared) continue;
    const std::string bytes = machine.snapshot(id).bytes;
    words.resize(words.size() + bytes.size() / 8);
    std::memcpy(&words[words.size() - bytes.size() / 8], bytes.data(), bytes.size());
  }
  return words;
}

/// Makes each `address` of `variable` a pointer to that offset in the buffer, which is the
/// function's last parameter.
void move_to_buffer(Function& function, VariableId variable, std::uint64_t offset) {
  for (Instruction& instruction : function.instructions) {
    if (instruction.op != Op::address || instruction.variable() != variable) continue;
    instruction.op = Op::offset;
    instruction.immediate = 0;
    instruction.operands = {function.parameters.back(), function.intern({Type::i64, offset})};
  }
}

/// A kernel that takes its input from the buffer, and leaves there what `interpret` returns.
Module as_kernel(Module program) {
  for (Function& function : program.functions) {
    const Value buffer = function.add_parameter(Type::ptr);
    for (Instruction& instruction : function.instructions) {
      if (instruction.op == Op::call) instruction.operands.push_back(buffer);
    }
  }
  std::uint64_t offset = 16;
  for (const VariableId id : program.variables.handles()) {
    if (program.variables[id].space != Space::shared) continue;
    for (Function& function : program.functions) move_to_buffer(function, id, offset);
    offset += program.variables[id].size;
  }

  const VariableId arguments = program.variables.add({"arguments", Space::arguments, 8, 8});
  const VariableId buffer = program.variables.add({"data", Space::buffer, 0, 256});
  Function entry;
  entry.name = "test";
  Builder build(entry);
  const Value pointer = build.load(Type::ptr, build.address(arguments));
  const Value data =
      build.append({Op::within, {pointer}, buffer.index, {.alignment = 256}}, {Type::ptr}).result();
  const Values inputs{build.load(Type::i32, data), build.load(Type::i32, build.offset(data, 4)),
                      build.load(Type::i64, data), data};
  const Types& results = program.functions[program.entry].result_types;
  build.store(data, build.call(program.entry, inputs, results)[0]);
  build.ret();
  program.entry = program.functions.add(std::move(entry));
  return program;
}

TEST_P(EngineTest, RandomProgramsAgreeWithTheInterpreter) {
  const std::uint32_t count = GetParam() == Backend::opencl ? 20 : 60;  // PoCL compiles slowly.
  for (std::uint32_t seed = 0; seed < count; ++seed) {
    const Module program = random_module(seed);
    const Words expected = interpret(program);
    Words data(expected.size());
    data[0] = input;
    ASSERT_EQ(run(as_kernel(program), {1, 1, 1}, data), expected) << print(program);
  }
}

}  // namespace
}  // namespace kiln::testing
