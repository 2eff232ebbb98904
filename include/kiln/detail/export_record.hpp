// What KILN_EXPORT leaves for kilnc.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kiln/detail/kernel_record.hpp"
#include "kiln/detail/kernel_signature.hpp"

namespace kiln::detail {

template <std::size_t size>
struct ExportedNames {
  char text[size]{};

  constexpr ExportedNames(const char (&literal)[size]) {
    for (std::size_t index = 0; index < size; ++index) text[index] = literal[index];
  }
};

/// An integer that comes first may be an index or an argument. kilnc takes the first of the two
/// that breaks no rule.
struct ExportedKernel {
  const KernelRecord* over_extent = nullptr;
  const KernelRecord* over_groups = nullptr;
};

template <auto function>
constexpr ExportedKernel exported() {
  using Callable = decltype(as_callable<function>());
  static_assert(HasSignature<Callable> && std::is_empty_v<Callable>,
                "an exported kernel needs parameters of fixed types, and cannot have members");
  ExportedKernel kernel;
  if constexpr (MayTakeIndex<Callable>) kernel.over_extent = &kernel_record<ExtentEntry<Callable>>;
  kernel.over_groups = &kernel_record<GroupsEntry<Callable>>;
  return kernel;
}

/// kilnc reads it from the bitcode, by position.
template <std::size_t count>
struct ExportRecord {
  const char* names;
  ExportedKernel kernels[count];
};

template <ExportedNames names, auto... functions>
[[gnu::used, gnu::visibility("hidden")]] inline constexpr ExportRecord<sizeof...(functions)>
    export_record{names.text, {exported<functions>()...}};

}  // namespace kiln::detail
