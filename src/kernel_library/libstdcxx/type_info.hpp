// Where a type may have several copies of its name, as on Windows, libstdc++ compares them out of
// line.
#pragma once

#include <typeinfo>

#if !__GXX_TYPEINFO_EQUALITY_INLINE
// NOLINTBEGIN(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)

/// A star marks the name of a type that is local to its file.
bool std::type_info::__equal(const type_info& other) const noexcept {
  return __name == other.__name ||
         (__name[0] != '*' && __builtin_strcmp(__name, other.name()) == 0);
}

bool std::type_info::operator==(const type_info& other) const noexcept { return __equal(other); }

bool std::type_info::before(const type_info& other) const noexcept {
  const bool are_local = __name[0] == '*' && other.__name[0] == '*';
  return are_local ? __name < other.__name : __builtin_strcmp(__name, other.__name) < 0;
}

// NOLINTEND(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
#endif
