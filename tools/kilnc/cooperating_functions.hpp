#pragma once

#include <string>
#include <vector>

namespace kiln::kilnc {

/// The debug back end knows a barrier or a shared array by the addresses of the calls that lead to
/// it. An optimiser that copies or merges one of those calls would change what the kernel does. So
/// would one that drops a recursion without end.
///
/// Returns the options that keep Clang from optimising the host's code for the functions of this
/// object that lead there, or nothing if there are none or they were not optimised.
std::vector<std::string> options_to_keep_calls_in_place(const std::string& object);

}  // namespace kiln::kilnc
