// kilnc has the linker send these calls here, with --wrap. They have a file to themselves because a
// link without those flags has no __real_ functions, and must never pull it from the library.
#include <cstdio>

#include "backends/debug/kernel_thread.hpp"
#include "os/wrapped.hpp"

using kiln::debug::fail_if_in_kernel;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

[[noreturn]] void __real_abort();

void __wrap_abort() {
  fail_if_in_kernel({"abort was called"});
  KILN_REAL(abort)();
}

#if defined(_WIN32)
void __wrap__assert(const char* condition, const char* file, unsigned line) {
  fail_if_in_kernel({"an assertion failed: ", {}, file, static_cast<int>(line), condition});
  KILN_REAL(_assert)(condition, file, line);
}

// With UNICODE defined.
void __wrap__wassert(const wchar_t* condition, const wchar_t* file, unsigned line) {
  thread_local char texts[2][512];
  std::snprintf(texts[0], sizeof texts[0], "%ls", file);
  std::snprintf(texts[1], sizeof texts[1], "%ls", condition);
  fail_if_in_kernel({"an assertion failed: ", {}, texts[0], static_cast<int>(line), texts[1]});
  KILN_REAL(_wassert)(condition, file, line);
}
#else
[[noreturn]] void __real___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function);

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function) {
  fail_if_in_kernel({"an assertion failed: ", {}, file, static_cast<int>(line), condition});
  __real___assert_fail(condition, file, line, function);
}
#endif

#if defined(__GLIBCXX__)
// std::__glibcxx_assert_fail, which the checks of libstdc++ call.
[[noreturn]] void __real__ZSt21__glibcxx_assert_failPKciS0_S0_(const char* file, int line,
                                                               const char* function,
                                                               const char* condition);

[[noreturn]] void __wrap__ZSt21__glibcxx_assert_failPKciS0_S0_(const char* file, int line,
                                                               const char* function,
                                                               const char* condition) {
  fail_if_in_kernel({"an assertion failed: ", {}, file, line, condition});
  __real__ZSt21__glibcxx_assert_failPKciS0_S0_(file, line, function, condition);
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
