// The spellings of enumerators, for messages and environment variables.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace kiln {

// Each is in the order of its enumeration.
inline constexpr std::array<std::string_view, 7> backend_names{"cuda", "opencl", "webgpu", "webgl",
                                                               "cpu",  "wasm",   "debug"};
inline constexpr std::array<std::string_view, 4> device_kind_names{"GPU", "CPU", "software device",
                                                                   "debugging device"};
inline constexpr std::array<std::string_view, 6> log_topic_names{"devices", "compile", "code",
                                                                 "launch",  "passes",  "ir"};
inline constexpr std::array<std::string_view, 7> feature_names{
    "shared_memory", "barriers", "warps", "atomic_reductions", "atomics", "atomics_64", "doubles"};
inline constexpr std::array<std::string_view, 3> double_mode_names{"exact", "float_pair",
                                                                   "plain_float"};

template <class Enumeration>
std::optional<Enumeration> find_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return {};
  return static_cast<Enumeration>(found - names.begin());
}

}  // namespace kiln
