// Runs a suite once on each back end:
//
//   using Sums = kiln::testing::OnEachBackend;
//   KILN_ON_EACH_BACKEND(Sums);
//   TEST_P(Sums, AreExact) { gpu.launch(...); }
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <kiln/kiln.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::testing {

inline std::string_view environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// Matches a function that throws an `Error` whose message has each of the `parts`.
template <class Error>
auto throws(const auto&... parts) {
  return ::testing::ThrowsMessage<Error>(
      ::testing::AllOf(::testing::_, ::testing::HasSubstr(std::string(parts))...));
}

#if defined(__EMSCRIPTEN__)
inline constexpr bool in_page = true;
inline constexpr std::array tested_backends{Backend::webgpu, Backend::webgl, Backend::wasm};
#else
inline constexpr bool in_page = false;
inline constexpr std::array tested_backends{Backend::cuda,  Backend::opencl, Backend::webgpu,
                                            Backend::webgl, Backend::cpu,    Backend::debug};
#endif

/// Its C library has faults of its own in maths, so tests cannot always take that for the truth.
#if defined(__MINGW32__)
inline constexpr bool with_mingw = true;
#else
inline constexpr bool with_mingw = false;
#endif

/// Needs no device or driver, so it is always there.
inline constexpr Backend fallback_backend = tested_backends.back();

/// Gives a test `gpu`, a new accelerator of its back end. KILN_BACKEND, if set, skips the others.
class OnEachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  Context context;
  Accelerator gpu = open();

 private:
  Accelerator open() {
    const std::string_view chosen = environment("KILN_BACKEND");
    if (!chosen.empty() && chosen != name(GetParam())) {
      leave("KILN_BACKEND names another back end", false);
    }
    try {
      // A GPU's driver takes seconds to start again once its last user has gone.
      static auto& kept_open = *new std::map<Backend, Accelerator>;
      if (!kept_open.contains(GetParam())) {
        kept_open.emplace(GetParam(), context.create_accelerator(GetParam()));
      }
      return context.create_accelerator(GetParam());
    } catch (const BackendUnavailable& error) {
      const bool needs_hardware = GetParam() == Backend::cuda;
      leave(error.what(), !needs_hardware && environment("CI") == "true");
    }
  }

  /// Ends the test before a fixture's members can use `gpu`. GoogleTest takes this exception to
  /// mean that the outcome has been reported.
  [[noreturn]] static void leave(const char* reason, bool is_failure) {
    [&] {
      if (is_failure) FAIL() << reason;
      GTEST_SKIP() << reason;
    }();
    throw ::testing::AssertionException({::testing::TestPartResult::kSkip, "", 0, reason});
  }
};

}  // namespace kiln::testing

#define KILN_ON_EACH_BACKEND(suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(kiln::testing::tested_backends), \
                           ::testing::PrintToStringParamName())

#define KILN_NEEDS(feature) \
  if (!gpu.supports(feature)) GTEST_SKIP() << "the device lacks " << (feature)

#define KILN_NEEDS_THREADS() \
  if (kiln::testing::in_page) GTEST_SKIP() << "the host has one thread in a page"
