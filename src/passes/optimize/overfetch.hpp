// A shader may read past the end of a buffer with no harm, but has no loads of bytes, and checks
// the bounds of every load. So it pays to load more than is needed, where that takes fewer loads.
#pragma once

#include "passes/pass.hpp"

namespace kiln::passes {

/// Joins read-only loads of one region. Those of three words of an aligned four become one of all
/// four, as for the x, y and z of a point. Three or more of bytes or half words, within eight bytes
/// that may start anywhere, become one of a word or two.
bool overfetch(ir::Module& module);
KILN_PASS(overfetch, .precedes = {address_spaces});

}  // namespace kiln::passes
