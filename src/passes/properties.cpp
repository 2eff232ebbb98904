#include "passes/properties.hpp"

#include <algorithm>

namespace kiln::passes {

using namespace ir;

namespace {

template <Op... ops>
bool is_one_of(const Module& /*module*/, const Function& /*function*/,
               const Instruction& instruction) {
  return ((instruction.op == ops) || ...);
}

template <Type type>
bool involves(const Module& /*module*/, const Function& function, const Instruction& instruction) {
  const auto has_type = [&](Value value) { return function.type(value) == type; };
  return std::ranges::any_of(instruction.operands, has_type) ||
         std::ranges::any_of(instruction.results, has_type);
}

bool calls_declaration(const Module& module, const Function& /*function*/,
                       const Instruction& instruction) {
  return instruction.op == Op::call && module.functions[instruction.callee()].is_declaration();
}

bool names_local(const Module& module, const Function& /*function*/,
                 const Instruction& instruction) {
  return instruction.op == Op::address &&
         module.variables[instruction.variable()].space == Space::local;
}

bool has_unresolved_pointer(const Module& module, const Function& function,
                            const Instruction& instruction) {
  if (instruction.op == Op::address) return instruction.attributes.space == Space::generic;
  if (instruction.op == Op::offset || instruction.op == Op::word) {
    return function.definition(instruction.operands[0]) == nullptr;
  }
  if (is_access(instruction.op)) {
    return function.definition(instruction.operands[0]) == nullptr ||
           function.accessed_type(instruction) == Type::ptr;
  }
  return involves<Type::ptr>(module, function, instruction);
}

bool is_other_atomic(const Module& /*module*/, const Function& function,
                     const Instruction& instruction) {
  return is_atomic(instruction.op) && function.accessed_type(instruction) != Type::i32;
}

bool is_no_word_access(const Module& /*module*/, const Function& function,
                       const Instruction& access) {
  if (!is_access(access.op)) return false;
  const Instruction* word = function.definition(access.operands[0], Op::word);
  return word == nullptr || function.definition(word->operands[0], Op::address) == nullptr ||
         function.accessed_type(access) != Type::i32 || access.attributes.width != 0;
}

bool is_ordered(const Module& /*module*/, const Function& /*function*/,
                const Instruction& instruction) {
  return instruction.op == Op::fence || instruction.attributes.order != Order::relaxed;
}

}  // namespace

const Property linked{"all builtins linked", calls_declaration};
const Property no_traps{"no traps", is_one_of<Op::trap>};
const Property no_prints{"no prints", is_one_of<Op::print>};

const Property no_launch_index{"no launch_index", is_one_of<Op::launch_index>};
const Property no_groups{
    "no groups", is_one_of<Op::thread_index, Op::group_index, Op::group_size, Op::group_count>};
const Property simple_exchanges{
    "simple exchanges",
    is_one_of<Op::shuffle, Op::shuffle_up, Op::shuffle_down, Op::shuffle_xor, Op::barrier_count>};
const Property no_warp_barriers{"no warp barriers", is_one_of<Op::warp_barrier>};
const Property no_barriers{"no barriers",
                           is_one_of<Op::barrier, Op::barrier_count, Op::warp_barrier>};

const Property no_locals{"no local variables", names_local};
const Property address_spaces{"address spaces"};
const Property resolved_pointers{"resolved pointers", has_unresolved_pointer};
const Property word_atomics{"atomics of i32 alone", is_other_atomic};
const Property memory_as_words{"memory as words", is_no_word_access};
const Property relaxed_atomics{"relaxed atomics", is_ordered};

const Property no_f64{"no f64", involves<Type::f64>};
const Property no_i64{"no i64", involves<Type::i64>};
const Property no_opaque_zero{"no opaque_zero", is_one_of<Op::opaque_zero>};

}  // namespace kiln::passes
