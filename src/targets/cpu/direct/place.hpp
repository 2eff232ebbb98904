#pragma once

#include "targets/cpu/direct/allocate.hpp"

namespace kiln::cpu::direct {

/// The routine's steps on the processor's own registers, with those that fetch and put back what is
/// elsewhere. They save each register that they use, and at the end restore it. No `pass` or
/// `receive` is left, and no jump that could be spared.
std::vector<Step> place_steps(const Routine& routine, const std::vector<Place>& places,
                              Layout& layout, const Processor& processor, bool is_entry);

}  // namespace kiln::cpu::direct
