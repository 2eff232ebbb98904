// The parts of C++ that kiln IR has no word for become plain code here, so no back end knows of
// them.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/common/arguments.hpp"
#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// For optimised code that keeps the rules, and whose calls are direct. Code that has none of those
/// parts stays just as it is. With `keeps_symbols`, each symbol stays a variable of its own.
LanguageUse lower_language(llvm::Function& entry, const Arguments& arguments,
                           bool keeps_symbols = false);

}  // namespace kiln::frontend
