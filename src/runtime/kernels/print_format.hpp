#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kiln::runtime {

/// Appends what printf makes of `format`, which is that of a `print` in the IR. The operands are
/// taken from the front of `words`, and the rest is returned.
std::span<const std::uint64_t> append_printed(std::string& text, std::string_view format,
                                              std::span<const std::uint64_t> words);

}  // namespace kiln::runtime
