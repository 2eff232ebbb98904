#include "support/native/cache_settings.hpp"

#include <filesystem>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/byte_count.hpp"
#include "support/format.hpp"

namespace kiln {
namespace {

constexpr std::int64_t usual_bytes = std::int64_t{512} << 20;

/// The cache holds code, so a program with raised privileges does not let its caller say where.
std::string variable(const char* name) { return os::trusted_variable(name).value_or(""); }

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
  return value.empty() ? usual_bytes : parse_byte_count("KILN_CACHE_SIZE", value);
}

std::string directory_in_environment() {
  if (std::string chosen = variable("KILN_CACHE_DIR"); !chosen.empty()) return chosen;
  const std::string all = os::cache_directory();
  return all.empty() ? "" : all + "/kiln";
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
  return DiskCache((directory / name).string(), static_cast<std::uint64_t>(bytes));
}

}  // namespace kiln
