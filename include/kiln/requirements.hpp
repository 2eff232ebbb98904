// What a program asks of a device.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "kiln/detail/kernel_record.hpp"
#include "kiln/detail/kernel_signature.hpp"
#include "kiln/device.hpp"

namespace kiln {

struct Requirements;

namespace detail {
Requirements requirements_of(KernelRecord& kernel);
}

/// Written by hand, taken from kernels with `of`, or both and joined with `|`.
struct Requirements {
  std::vector<Feature> features{};
  std::int64_t memory_bytes = 0;  ///< The least that the device has in all.
  int group_size = 0;             ///< Threads that a group must be able to have.
  std::int64_t shared_bytes = 0;  ///< Shared memory that a group must be able to have.

  /// The features that a kernel's code uses, and the size of its shared arrays.
  template <auto function>
  static Requirements of() {
    return of(detail::as_callable<function>());
  }

  /// The same for a lambda or functor that is not generic.
  template <class Callable>
  static Requirements of(const Callable& /*callable*/) {
    // As a launch over groups, which suits every kernel: an index is then one more argument.
    if constexpr (!std::is_class_v<Callable>) {
      static_assert(detail::never<Callable>,
                    "a function must be known when the program is built: write of<f>()");
    } else if constexpr (!detail::HasSignature<Callable>) {
      static_assert(detail::never<Callable>,
                    "what a generic kernel needs depends on its arguments: name their types");
    } else if constexpr (detail::Accepted<detail::GroupsEntry<Callable>>) {
      return detail::requirements_of(detail::kernel_record<detail::GroupsEntry<Callable>>);
    }
    return {};
  }

  bool met_by(const Device& device) const;

  bool operator==(const Requirements&) const = default;
};

/// What a device needs to meet both.
Requirements operator|(const Requirements& a, const Requirements& b);

}  // namespace kiln
