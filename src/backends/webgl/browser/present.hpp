#pragma once

#include <cstdint>

#include "runtime/backend.hpp"
#include "runtime/browser/picture.hpp"

namespace kiln::webgl {

/// Queues a draw of the words that start `offset` bytes into the memory.
void present(runtime::Engine& engine, const runtime::Memory& memory, std::uint64_t offset,
             const runtime::browser::Picture& picture);

}  // namespace kiln::webgl
