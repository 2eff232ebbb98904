// Runs a suite once on each back end:
//
//   using Sums = kiln::testing::OnEachBackend;
//   KILN_ON_EACH_BACKEND(Sums);
//   TEST_P(Sums, AreExact) { gpu.launch(...); }
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

/// Gives a test `gpu`, a new accelerator of its back end. KILN_BACKEND, if set, skips the others.
class OnEachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  Context context;
  std::optional<std::string> absence;
  Accelerator gpu = open();

  void SetUp() override {
    if (is_left_out()) GTEST_SKIP() << "KILN_BACKEND names another back end";
    if (!absence) return;
    const bool needs_hardware = GetParam() == Backend::cuda;
    if (!needs_hardware && environment("CI") == "true") FAIL() << *absence;
    GTEST_SKIP() << *absence;
  }

 private:
  static bool is_left_out() {
    const std::string_view chosen = environment("KILN_BACKEND");
    return !chosen.empty() && chosen != name(GetParam());
  }

  /// A test that will not run gets `debug`, which is always there.
  Accelerator open() {
    try {
      if (is_left_out()) return context.create_accelerator(Backend::debug);
      // A GPU's driver takes seconds to start again once its last user has gone.
      static auto& kept_open = *new std::map<Backend, Accelerator>;
      if (!kept_open.contains(GetParam())) {
        kept_open.emplace(GetParam(), context.create_accelerator(GetParam()));
      }
      return context.create_accelerator(GetParam());
    } catch (const BackendUnavailable& error) {
      absence = error.what();
    }
    return context.create_accelerator(Backend::debug);
  }
};

}  // namespace kiln::testing

#define KILN_ON_EACH_BACKEND(suite)                                                      \
  INSTANTIATE_TEST_SUITE_P(, suite,                                                      \
                           ::testing::Values(kiln::Backend::cuda, kiln::Backend::opencl, \
                                             kiln::Backend::cpu, kiln::Backend::debug),  \
                           ::testing::PrintToStringParamName())
