// The operations without effects at each of their types, and awkward values to try them on.
#pragma once

#include <vector>

#include "ir/function.hpp"
#include "kiln/device.hpp"

namespace kiln::testing {

inline constexpr std::size_t samples_per_type = 20;

/// An operation with its types decided.
struct Form {
  ir::Op op;
  ir::Type result;
  ir::Types operands;
};

/// Those that the back end takes, on scalars other than pointers.
std::vector<Form> all_forms(Backend backend);

ir::Constant sample(ir::Type type, std::size_t index);

}  // namespace kiln::testing
