// A pass is a function that changes a module, and a contract. This is how the contract is stated:
//
//     void lower_traps(ir::Module& module, std::uint32_t header_offset);
//     KILN_PASS(lower_traps, .precedes = {no_launch_index}, .leaves = {no_traps});
//
// A pass that returns a bool tells whether it has changed anything.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>

#include "ir/module.hpp"
#include "passes/properties.hpp"

namespace kiln::passes {

class Properties {
 public:
  constexpr Properties(const std::same_as<Property> auto&... listed)
      : items_{&listed...}, count_(sizeof...(listed)) {}

  const Property* const* begin() const { return items_.data(); }
  const Property* const* end() const { return items_.data() + count_; }

 private:
  std::array<const Property*, 8> items_;
  std::size_t count_;
};

struct Contract {
  std::string_view name;
  Properties expects{};   ///< They hold when it starts.
  Properties precedes{};  ///< No pass has established them yet.
  Properties undoes{};    ///< They no longer hold. It keeps all others that did.
  Properties leaves{};    ///< It establishes them.
};

/// No Contract, unless the function is a pass.
template <auto function>
inline constexpr std::nullptr_t contract_of = nullptr;

/// "walk_rows" for "wasm::walk_rows".
constexpr std::string_view unqualified(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

}  // namespace kiln::passes

/// Goes in the namespace kiln::passes, after the function's declaration.
#define KILN_PASS(function, ...)                    \
  template <>                                       \
  inline constexpr Contract contract_of<function> { \
    .name = unqualified(#function), __VA_ARGS__     \
  }
