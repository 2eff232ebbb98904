// A pointer into a mirror keeps the host's bits, wherever it is copied to. Each access through one
// checks that it is within the mirror, and moves it into the device's copy.
//
// Where an access may be to a mirror or else to the kernel's own memory, the two must be told
// apart, though their addresses may be alike. So pointers to such memory are *tagged* with the top
// bit when they are made, and an access takes that off.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/common/arguments.hpp"
#include "frontend/lower/thread_state.hpp"

namespace kiln::frontend {

/// Answers what kernel_library asks about mirrors, where the answer is the same in each run.
/// Returns whether there was any question.
bool answer_mirror_questions(llvm::Function& entry, const Arguments& arguments);

/// Returns whether the kernel may write to a mirror.
bool translate_mirror_accesses(llvm::Function& entry, const Arguments& arguments,
                               ThreadState& state);

}  // namespace kiln::frontend
