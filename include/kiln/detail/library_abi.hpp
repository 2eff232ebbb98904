// Strings and vectors cross between a program and libkiln, so both must lay them out alike.
#pragma once

#include <version>

#if defined(_GLIBCXX_DEBUG)
#error \
    "_GLIBCXX_DEBUG changes the layout of std::vector, which kiln's library shares with this file. Use _GLIBCXX_ASSERTIONS instead"
#elif defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI
#error \
    "_GLIBCXX_USE_CXX11_ABI=0 changes the layout of std::string, which kiln's library shares with this file. Compile without it"
#endif
