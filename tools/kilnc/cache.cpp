#include "kilnc/cache.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>

#include "kilnc/system.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_size = 32;
constexpr std::uint64_t most_bytes = std::uint64_t{512} << 20;

fs::path cache_directory() {
  const char* chosen = std::getenv("KILN_CACHE_DIR");
  if (chosen && *chosen != '\0') return fs::path(chosen) / "kilnc";
  llvm::SmallString<128> path;
  return llvm::sys::path::cache_directory(path) ? fs::path(path.str().str()) / "kiln" / "kilnc"
                                                : "";
}

void store(const fs::path& entry, const std::string& value) {
  std::error_code error;
  fs::create_directories(entry.parent_path(), error);
  if (error) return;
  // This writes under another name and renames, so other processes never see half an entry.
  llvm::consumeError(llvm::writeToOutput(entry.native(), [&](llvm::raw_ostream& out) {
    out << digest(value) << value;
    return llvm::Error::success();
  }));
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = most_bytes;
  llvm::pruneCache(entry.parent_path().native(), policy);
}

}  // namespace

std::string digest(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string cached(const std::string& key, const std::function<std::string()>& compute) {
  static const fs::path directory = cache_directory();
  static const std::string own_stamp = stamp_of(own_path());
  if (directory.empty()) return compute();
  // LLVM's pruning only ever deletes files with this prefix.
  const fs::path entry = directory / ("llvmcache-" + digest(own_stamp + key));
  const std::string stored = read_file(entry).value_or("");
  if (stored.size() >= digest_size) {
    std::string value = stored.substr(digest_size);
    if (stored.starts_with(digest(value))) return value;
  }
  std::string value = compute();
  store(entry, value);
  return value;
}

}  // namespace kiln::kilnc
