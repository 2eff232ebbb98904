// `kiln_embedded_symbols` has the addresses of the functions and classes that kernels may meet in
// what the host made. Some of those are local to their object file, as a lambda's are. Only a link
// that needs one makes it visible, in a copy of that file.
#pragma once

#include <string>
#include <vector>

#include "frontend/extract/unit.hpp"
#include "kilnc/link_inputs.hpp"
#include "kilnc/own_objects.hpp"
#include "kilnc/system.hpp"

namespace kiln::kilnc {

/// C++ that defines the array. A symbol that the link lacks is null.
std::string symbols_source(const std::vector<frontend::HostSymbol>& symbols);

/// Has the arguments name such copies.
void expose_local_symbols(const std::vector<frontend::HostSymbol>& symbols,
                          const LinkInputs& inputs, std::vector<Argument>& arguments,
                          const ObjectMaker& maker, const ScratchDirectory& scratch);

}  // namespace kiln::kilnc
