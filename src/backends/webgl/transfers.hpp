// Moving bytes at any offset and pitch, to and from textures of words.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backends/webgl/session.hpp"

namespace kiln::webgl {

/// Puts whole words in a texture, now.
void upload(Canvas& canvas, const Texture& to, std::uint64_t first_word,
            std::span<const std::uint32_t> words);

/// Takes its own copy of `from` if it cannot finish with that at once.
void submit_write(Session& session, const Place& to, const std::byte* from,
                  const runtime::Runs& runs);

Job copy_runs(Session& session, Place to, Place from, runtime::Runs runs);
Job zero_bytes(Session& session, Place place, std::size_t bytes);
Job read_runs(Session& session, std::byte* to, Place from, runtime::Runs runs);

}  // namespace kiln::webgl
