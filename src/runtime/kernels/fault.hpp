// The wording of faults, which is the same on every back end.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "ir/module.hpp"
#include "runtime/backend.hpp"

namespace kiln::runtime {

using Operands = std::array<std::int64_t, 2>;

/// The first `rank` axes: "7", or "(7, 2)".
std::string describe_index(const Extent& index, int rank);

/// The site's message with its operands filled in, then `quotation` as it is, then its place.
std::string describe_site(const ir::Site& site, const Operands& operands,
                          std::string_view quotation = {});

/// The message of a KernelFault.
std::string describe_fault(std::string_view kernel, const Extent& thread, int rank,
                           std::string_view cause);

}  // namespace kiln::runtime
