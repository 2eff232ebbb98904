#include "support/random_kernel.hpp"

#include <cstring>

#include "ir/builder.hpp"
#include "ir/interpret.hpp"
#include "passes/rewriter.hpp"
#include "support/random_ir.hpp"

namespace kiln::testing {

using namespace ir;

namespace {

constexpr std::uint32_t buffer_alignment = 256;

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

void move_shared_to_buffer(Module& program) {
  for (Function& function : program.functions) {
    const Value buffer = function.add_parameter(Type::ptr);
    for (Instruction& instruction : function.instructions) {
      if (instruction.op == Op::call) instruction.operands.push_back(buffer);
    }
  }
  std::uint64_t offset = 16;  // After the result.
  for (const VariableId id : program.variables.handles()) {
    if (program.variables[id].space != Space::shared) continue;
    for (Function& function : program.functions) move_to_buffer(function, id, offset);
    offset += program.variables[id].size;
  }
  // This puts the handles in order again.
  for (Function& function : program.functions) passes::rewrite_function<passes::Rewriter>(function);
}

/// `unknown` is a zero that no pass can see through.
Value input(Builder& build, Type type, Value unknown, std::uint32_t kind) {
  const Value index = build.position(Op::launch_index, 0, type);
  const Value zero = type == Type::i64 ? build.op(Op::zext, {unknown}) : unknown;
  const Value uniform = build.op(Op::add, {zero, build.constant(type, 0x1234'5678'9ABC'DEF1)});
  switch (kind % 4) {
    case 0: return uniform;
    case 1: return build.op(Op::sub, {index, build.constant(type, 3)});
    default:
      return build.op(Op::bit_xor, {build.op(Op::mul, {index, uniform}),
                                    build.op(Op::lshr, {index, build.i32(1)})});
  }
}

Module make_kernel(std::uint32_t seed, bool knows_uniform_inputs) {
  Module program = random_module(seed);
  move_shared_to_buffer(program);
  const VariableId arguments = program.variables.add({"arguments", Space::arguments, 8, 8});
  const VariableId buffer = program.variables.add({"data", Space::buffer, 0, buffer_alignment});
  Function entry;
  entry.name = "test";
  Builder build(entry);
  const Value pointer = build.load(Type::ptr, build.address(arguments));
  const Value data =
      build
          .append({Op::within, {pointer}, buffer.index, {.alignment = buffer_alignment}},
                  {Type::ptr})
          .result();
  const Value unknown =
      knows_uniform_inputs ? build.op(Op::opaque_zero, {})
                           : build.load(Type::i32, build.offset(data, 8));  // Nothing writes there.
  const Value index = build.position(Op::launch_index, 0, Type::i64);
  const Value own =
      build.op(Op::offset, {data, build.op(Op::mul, {index, build.i64(8 * words_per_index)})});
  const Values inputs{input(build, Type::i32, unknown, seed / 2),
                      input(build, Type::i32, unknown, seed / 8),
                      input(build, Type::i64, unknown, seed / 32), own};
  const Types& results = program.functions[program.entry].result_types;
  build.store(own, build.call(program.entry, inputs, results)[0]);
  build.ret();
  program.entry = program.functions.add(std::move(entry));
  return program;
}

}  // namespace

Module random_kernel(std::uint32_t seed) { return make_kernel(seed, false); }
Module random_kernel_with_uniform_work(std::uint32_t seed) { return make_kernel(seed, true); }

std::vector<std::uint64_t> interpret_kernel(Module kernel, std::uint64_t indices,
                                            std::size_t words) {
  const VariableId buffer = kernel.find_variable(Space::buffer);
  kernel.variables[buffer].size = 8 * words;
  Variable& arguments = kernel.variables[kernel.find_variable(Space::arguments)];
  arguments.bytes.resize(arguments.size);
  arguments.relocations = {{0, buffer}};

  Interpreter machine(kernel);
  if (kernel.functions[kernel.entry].parameters.empty()) {
    for (std::uint64_t& x = machine.launch_index[0]; x < indices; ++x)
      machine.call(kernel.entry, {});
  } else {
    machine.call(kernel.entry,
                 {{Type::i64, 0}, {Type::i64, indices}, {Type::i64, 0}, {Type::i64, 0}});
  }
  std::vector<std::uint64_t> contents(words);
  std::memcpy(contents.data(), machine.snapshot(buffer).bytes.data(), 8 * words);
  return contents;
}

}  // namespace kiln::testing
