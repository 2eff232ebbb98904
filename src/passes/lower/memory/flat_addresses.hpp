#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// What the launch must know to give its buffers their addresses.
struct FlatAddresses {
  std::uint32_t first_free;  ///< The kernel's own variables lie below.
  bool mixes_buffers;        ///< Whether it could tell if the addresses of buffers overlapped.
};

/// Resolves pointers as pointer_resolver.hpp says, to i32 addresses in a space that lasts for one
/// launch. Buffers must ascend in it in the order of their variables. The arguments grow by the
/// start of each, from `starts_offset` on, and their views must hold addresses. It adds no
/// offset that relies on wrapping at 2^32. A pointer that another kernel made leads nowhere. If
/// some pointers only hold addresses of the host's, all keep the bits that those need.
FlatAddresses lower_to_flat_addresses(ir::Module& module, std::uint32_t starts_offset,
                                      bool has_host_addresses);
KILN_PASS(lower_to_flat_addresses, .expects = {linked},
          .leaves = {address_spaces, resolved_pointers});

}  // namespace kiln::passes
