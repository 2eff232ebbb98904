#include "support/native/cache_settings.hpp"

#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln {
namespace {

constexpr std::int64_t usual_bytes = std::int64_t{512} << 20;

/// The cache holds code, so a program with raised privileges does not let its caller say where.
std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

bool is_on_in_environment() {
  const std::string value = variable("KILN_CACHE");
  if (value.empty() || value == "0" || value == "1") return value != "0";
  throw InvalidArgument(
      format("KILN_CACHE is '{}': use 1 to keep compiled kernels on disk, or 0 not to. "
             "KILN_CACHE_DIR names the folder",
             value));
}

std::int64_t bytes_in_environment() {
  const std::string value = variable("KILN_CACHE_SIZE");
  if (value.empty()) return usual_bytes;
  std::int64_t count = 0;
  const auto [rest, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  int shift = 0;
  for (const std::string_view unit : {"", "K", "M", "G"}) {
    if (error == std::errc{} && rest == unit && count >= 0 && count <= INT64_MAX >> shift) {
      return count << shift;
    }
    shift += 10;
  }
  throw InvalidArgument(
      format("KILN_CACHE_SIZE is '{}': use a count of bytes, such as 500000, 64M or 2G", value));
}

std::string directory_in_environment() {
  if (std::string chosen = variable("KILN_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const std::string all = variable("XDG_CACHE_HOME"); all.starts_with('/'))
    return all + "/kiln";
  const std::string home = variable("HOME");
  return home.empty() ? "" : home + "/.cache/kiln";
}

}  // namespace

std::optional<DiskCache> open_cache(const CacheSettings& settings, std::string_view name) {
  const std::int64_t bytes = settings.most_bytes ? *settings.most_bytes : bytes_in_environment();
  if (bytes < 0) throw InvalidArgument(format("cache_bytes cannot be negative, and is {}", bytes));
  if (settings.directory == "") {
    throw InvalidArgument("cache_directory is empty: name a folder, or set disk_cache to false");
  }
  const bool is_on = settings.is_on ? *settings.is_on : is_on_in_environment();
  const std::string root = settings.directory ? *settings.directory : directory_in_environment();
  if (!is_on || bytes == 0 || root.empty()) return {};

  std::error_code error;
  const auto directory = std::filesystem::absolute(root, error);  // The program may move later.
  if (error) return {};
  return DiskCache(directory / name, static_cast<std::uint64_t>(bytes));
}

}  // namespace kiln
