// How PTX spells the parts of kiln IR.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace kiln::cuda {

std::string symbol(const ir::Module& module, ir::VariableId variable);
std::string symbol(const ir::Module& module, ir::FunctionId function);

/// ".global", for example. Empty for the generic space.
std::string_view state_space(ir::Space space);

/// Declares a variable that has no contents, in its own space.
std::string declare_bytes(const ir::Module& module, ir::VariableId variable);

/// The type of a register that holds `type`, such as "b32" or "pred".
std::string_view register_type(ir::Type type);

/// A constant other than a bool, as an operand.
std::string literal(ir::Constant constant);

/// The opcode, with its modifiers, of an operation that is one instruction on its own operands.
/// Empty for any other.
std::string simple_opcode(const ir::Function& function, const ir::Instruction& instruction);

/// The same for a load, store, atomic or compare_exchange.
std::string access_opcode(const ir::Function& function, const ir::Instruction& access);

/// The same for an atomic whose result is unused. Empty if PTX has none.
std::string reduction_opcode(const ir::Function& function, const ir::Instruction& atomic);

/// What an atomic other than a read does, such as "add.u32". Except for "exch" and "cas", that is
/// the opcode of the plain operation too.
std::string atomic_operation(const ir::Function& function, const ir::Instruction& atomic);

/// The fence that has the order and scope of `attributes`.
std::string fence_opcode(const ir::Attributes& attributes);

}  // namespace kiln::cuda
