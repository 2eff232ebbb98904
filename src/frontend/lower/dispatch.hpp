// kiln IR has only direct calls. So a kernel compares a pointer to code with each that it may be,
// and reads no table of virtual functions while it runs:
//
//     shape->area()     table == &circle_table ? Circle::area(shape)
//                     : table == &square_table ? Square::area(shape) : unknown_code(table)
//
// A table or a function whose address is used is then only a *symbol*: something to tell from
// others. It becomes a number, or the host's address if the kernel may meet pointers from there.
#pragma once

#include <llvm/IR/Module.h>

namespace kiln::frontend {

/// Does so for dynamic_cast, typeid, virtual bases and pointers to virtual members. Expects code
/// that has not been optimised.
void answer_class_queries(llvm::Module& module);

/// Does so for the calls that the optimiser has not made direct, and then leaves of each symbol
/// only a declaration. Returns whether anything changed. Where there are several targets, or the
/// host may supply any or none, the calls are `uncertain` and stay out of line.
bool dispatch_indirect_calls(llvm::Module& module);

/// Lets those calls be inlined. Returns whether there was any.
bool settle_uncertain_calls(llvm::Module& module);

/// Traps where a pointer is none of the symbols.
void trap_at_unknown_code(llvm::Module& module);

}  // namespace kiln::frontend
