#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kiln {

inline constexpr std::size_t digest_size = 32;

/// A hash of 128 bits, in hexadecimal digits. It guards against accidents, not against forgery.
std::string digest(std::string_view bytes);

}  // namespace kiln
