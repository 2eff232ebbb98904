// LLVM's errors about a file, as exceptions.
#pragma once

#include <llvm/Support/Error.h>

#include <stdexcept>

#include "support/format.hpp"

namespace kiln::kilnc {

inline void check(llvm::Error error, llvm::StringRef file) {
  if (error)
    throw std::runtime_error(kiln::format("{}: {}", file.str(), toString(std::move(error))));
}

template <class T>
T checked(llvm::Expected<T> result, llvm::StringRef file) {
  check(result.takeError(), file);
  return std::move(*result);
}

}  // namespace kiln::kilnc
