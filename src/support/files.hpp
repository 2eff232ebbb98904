#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

std::optional<std::string> read_file(const std::filesystem::path& path);

/// Throws std::runtime_error, with the path and the reason, unless all of it is written.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A C++ string literal, over many lines, that holds any bytes.
std::string string_literal(std::string_view bytes);

}  // namespace kiln
