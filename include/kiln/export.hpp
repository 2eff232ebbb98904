// Gives kernels to another language. docs/javascript.md shows how.
#pragma once

#include "kiln/detail/export_record.hpp"
#include "kiln/kernel.hpp"  // IWYU pragma: export

/// Names the kernels of a module that `kilnc --module` builds, as in `KILN_EXPORT(blur, sharpen);`.
/// Each is a function, or a constexpr variable that holds a function or a lambda.
#define KILN_EXPORT(...) \
  static_assert(::kiln::detail::export_record<#__VA_ARGS__, __VA_ARGS__>.names != nullptr)
