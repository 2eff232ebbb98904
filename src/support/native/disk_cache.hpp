#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kiln {

/// Values by key, in a folder that any number of threads and processes share. Whatever is wrong
/// with the folder or its files, the worst outcome is that a value is not found.
///
/// An entry is a file that is named by its key's digest, and starts with a digest of its name and
/// value. It appears by renaming, so readers take no lock. Writers take turns, by a lock on a
/// ledger that holds the entries' total size, so only one that must make room lists the folder.
class DiskCache {
 public:
  DiskCache(std::string directory, std::uint64_t most_bytes)
      : directory_(std::move(directory)), most_bytes_(most_bytes) {}

  const std::string& directory() const { return directory_; }

  std::optional<std::string> find(std::string_view key) const;

  /// Makes room by removing the entries that were used longest ago. Returns whether it is stored.
  bool store(std::string_view key, std::string_view value) const;

 private:
  std::string directory_;
  std::uint64_t most_bytes_;
};

}  // namespace kiln
