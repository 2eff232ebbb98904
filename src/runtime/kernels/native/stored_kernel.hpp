#pragma once

#include <string>

#include "runtime/backend.hpp"
#include "support/archive.hpp"

namespace kiln::runtime {

/// A variant as the disk cache holds it.
struct StoredKernel {
  SharedCode code{};
  targets::VariantNeeds needs{};
  std::string binary{};  ///< See Program::binary.

  /// `archive_code` is as Engine::archive_code. Reading throws MalformedInput.
  void pass_through(Archive& archive, const auto& archive_code) {
    archive_code(archive, code);
    archive(needs, binary);
  }
};

}  // namespace kiln::runtime
