#pragma once

#include "frontend/translate/symbols.hpp"
#include "image/access_summary.hpp"
#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// Summarises the checked variant of a kernel, which has just been translated with `symbols`.
AccessSummary summarize_accesses(const Symbols& symbols, const ArgumentLayout& layout);

}  // namespace kiln::frontend
