#include "support/files.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "support/format.hpp"

namespace kiln {

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    throw std::runtime_error(format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

std::string string_literal(std::string_view bytes) {
  constexpr std::size_t bytes_a_line = 1000;
  std::string literal = "\"";
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    literal += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
    if ((index + 1) % bytes_a_line == 0) literal += "\"\n\"";
  }
  return literal + '"';
}

}  // namespace kiln
