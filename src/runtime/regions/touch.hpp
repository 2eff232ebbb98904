#pragma once

#include <string_view>

#include "image/access_summary.hpp"
#include "kiln/detail/transfer_types.hpp"

namespace kiln::runtime {

/// Bytes that a launch or a copy reads or writes.
struct Touch {
  detail::Region region;
  Action::Kind kind;
  std::string_view kernel{};  ///< Empty for a copy.
};

}  // namespace kiln::runtime
