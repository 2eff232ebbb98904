// The text form, for people and for tests:
//
//   variable @table constant size 4 align 4 bytes "0a0b0c0d"
//   site #0 "index {0} is too large" "app.cpp" 12
//
//   entry function @clamp(%0: i32) -> (i32) {
//     %1: bool = ult %0, i32 4
//     %2: i32 = if_else ^0 %1 {
//       exit ^0 %0
//     } {
//       exit ^0 i32 3
//     }
//     ret %2
//   }
//
// An instruction is `results = op immediate operands [attributes] (parameters) regions`. A
// construct's label stands in place of the immediate. `//` starts a comment. A module whose
// pointers take four bytes starts with the line `pointer_bytes 4`.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace kiln::ir {

/// Numbers values and labels in order of appearance, so equal modules give equal text.
std::string print(const Module& module);

/// Returns a valid module, or throws MalformedInput. Values and labels may have any names.
Module parse(std::string_view text);

/// The attributes that are either present or absent, for the printer, parser and binary form.
struct FlagAttribute {
  std::string_view name;
  bool Attributes::* member;
};
inline constexpr std::array<FlagAttribute, 3> flag_attributes{{
    {"no_signed_wrap", &Attributes::no_signed_wrap},
    {"volatile", &Attributes::is_volatile},
    {"read_only", &Attributes::read_only},
}};

inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

}  // namespace kiln::ir
