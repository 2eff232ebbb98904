// A file of a folder that other processes use at the same time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::os {

/// A regular file, or nothing, on which every call fails.
class File {
 public:
  enum class Use : std::uint8_t { read, update_or_create, create };
  enum class Lock : std::uint8_t { taken, busy, failed };

  File(const std::string& path, Use use);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  /// False if another user could have written it.
  bool is_trusted() const;

  /// Empty if it is larger than `most_bytes`.
  std::string read(std::uint64_t most_bytes) const;
  bool write(std::string_view bytes) const;

  /// Makes now the time of its last change.
  void touch() const;

  /// Until it is closed.
  Lock try_to_lock();

 private:
  std::intptr_t handle_;
  bool is_locked_ = false;
};

/// With its parents, for this user alone.
void make_private_directory(const std::string& path);

/// False if writing a file that long would end the process.
bool may_write(std::uint64_t bytes);

}  // namespace kiln::os
