// A jump out of any number of calls, which runs no destructor on any system.
#pragma once

#include <csetjmp>

/// As setjmp, for std::longjmp. Windows' own would unwind.
#if defined(_WIN32)
#define KILN_SET_JUMP(place) _setjmp(place, nullptr)
#else
#define KILN_SET_JUMP(place) setjmp(place)
#endif
