// libstdc++ has these compiled already, so without optimisation a program's own code lacks them.
#pragma once

#include <memory>
#include <string>

// NOLINTBEGIN(bugprone-std-namespace-modification)
template class std::allocator<char>;
template class std::allocator<wchar_t>;
template class std::basic_string<char>;
// NOLINTEND(bugprone-std-namespace-modification)
