// How LLVM IR spells the parts of kiln IR.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace kiln::cpu {

std::string symbol(const ir::Module& module, ir::VariableId variable);
std::string symbol(const ir::Module& module, ir::FunctionId function);

std::string type_name(ir::Type type);

/// An LLVM type, as a vector if `type` is one.
std::string with_lanes_of(ir::Type type, std::string_view element);

/// What a function with these results returns: void, or a struct of them.
std::string return_type(const ir::Types& results);

std::string literal(ir::Constant constant);

/// The instruction for an operation without effects, or empty if it takes more than one. In it {0},
/// {1} and {2} are the operands, {3} is the first one's type, {4} the result's and {5} the last
/// operand's.
std::string_view simple_pattern(ir::Op op);

/// The operation of an atomicrmw.
std::string_view atomic_name(ir::AtomicOp op);

std::string_view ordering(ir::Order order);

/// The nearest ordering that a load may have.
std::string_view load_ordering(ir::Order order);

}  // namespace kiln::cpu
