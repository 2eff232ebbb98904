#include "targets/common/specialization.hpp"

#include <cstddef>

#include "image/launch_abi.hpp"
#include "kiln/detail/view_parts.hpp"

namespace kiln::targets {

passes::Specialization general_specialization(const ArgumentLayout& layout) {
  using detail::ViewOrigin;
  passes::Specialization result{layout.header_offset() + std::uint32_t{sizeof(LaunchHeader)}};
  for (const std::uint32_t view : layout.views) {
    result.views.push_back({view, 0, 1});
    // A launch adds the offset to the pointer.
    result.known.push_back({view + std::uint32_t{offsetof(ViewOrigin, offset)},
                            std::string(sizeof(ViewOrigin::offset), '\0')});
  }
  return result;
}

}  // namespace kiln::targets
