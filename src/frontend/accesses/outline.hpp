#pragma once

#include <vector>

#include "frontend/accesses/formulas.hpp"
#include "frontend/translate/symbols.hpp"
#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// Runs a kernel in outline: with formulas for what follows from the arguments and the thread's
/// index, and with all that it loads from memory unknown. A counted loop gives the actions of its
/// first iteration and its last. Expects the checked variant, as it was translated.
std::vector<Action> run_in_outline(const Symbols& symbols, const ArgumentLayout& layout,
                                   Formulas& formulas);

}  // namespace kiln::frontend
