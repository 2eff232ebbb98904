#include "support/native/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <map>
#include <memory>
#include <thread>

#include "support/bits.hpp"
#include "support/digest.hpp"
#include "support/format.hpp"

namespace kiln {
namespace {

constexpr std::string_view entry_suffix = ".entry";

/// What a file takes of a disk.
std::uint64_t room_for(std::uint64_t bytes) { return round_up<std::uint64_t>(bytes, 4096); }

/// A regular file, or nothing, on which every call fails.
class File {
 public:
  File(const std::string& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0644)) {
    if (fstat(descriptor_, &status_) != 0 || !S_ISREG(status_.st_mode)) release();
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { release(); }

  /// Entries hold code, so one that another user could have written is not to be run.
  bool is_trusted() const { return status_.st_uid == geteuid() || status_.st_uid == 0; }

  /// Empty if it is larger than `most_bytes`.
  std::string read(std::uint64_t most_bytes) const {
    const off_t size = lseek(descriptor_, 0, SEEK_END);
    if (size < 0 || std::cmp_greater(size, most_bytes)) return {};
    std::string bytes(static_cast<std::size_t>(size), '\0');
    return transfer(pread, bytes.data(), bytes.size()) ? bytes : "";
  }

  bool write(std::string_view bytes) const {
    return transfer(pwrite, bytes.data(), bytes.size()) &&
           ftruncate(descriptor_, static_cast<off_t>(bytes.size())) == 0;
  }

  void touch() const { futimens(descriptor_, nullptr); }

  /// Until it is closed. Gives up in the end, since the holder may have been stopped.
  bool lock() {
    constexpr int most_tries = 250;
    for (int tries = 1; flock(descriptor_, LOCK_EX | LOCK_NB) != 0; ++tries) {
      if (errno != EWOULDBLOCK || tries == most_tries) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return is_locked_ = true;
  }

 private:
  bool transfer(auto call, auto* bytes, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
      const ssize_t count = call(descriptor_, bytes + done, size - done, static_cast<off_t>(done));
      if (count <= 0) return false;
      done += static_cast<std::size_t>(count);
    }
    return true;
  }

  void release() {
    if (is_locked_) flock(descriptor_, LOCK_UN);  // A child that was forked meanwhile shares it.
    if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  }

  int descriptor_;
  struct stat status_{};
  bool is_locked_ = false;
};

void make_directories(const std::string& path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno != ENOENT) return;
  const std::size_t slash = path.rfind('/');
  if (slash == 0 || slash == std::string::npos) return;
  make_directories(path.substr(0, slash));
  mkdir(path.c_str(), 0700);
}

/// A write past the limit would end the process with a signal.
bool may_write(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

std::string sealed(const std::string& name, std::string_view value) {
  return digest(name + digest(value)).append(value);
}

std::optional<std::string> unsealed(const std::string& name, std::string bytes) {
  if (bytes.size() < digest_size) return {};
  const std::string_view value = std::string_view(bytes).substr(digest_size);
  if (!bytes.starts_with(digest(name + digest(value)))) return {};
  bytes.erase(0, digest_size);
  return bytes;
}

constexpr std::size_t ledger_bytes = digest_size + 20;
std::string ledger_text(std::uint64_t total) { return sealed("", format("{:020}", total)); }

std::optional<std::uint64_t> total_in(const File& ledger) {
  const std::optional<std::string> text = unsealed("", ledger.read(ledger_bytes));
  if (!text) return {};
  std::uint64_t total = 0;
  std::from_chars(text->data(), text->data() + text->size(), total);
  return total;
}

/// Removes the oldest entries until at most `goal` bytes are left, and returns how many are.
std::uint64_t shrink(const std::string& directory, std::uint64_t goal) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(directory.c_str()), closedir);
  if (!folder) return UINT64_MAX;
  struct Entry {
    std::string name;
    std::uint64_t bytes;
  };
  std::multimap<std::pair<time_t, long>, Entry> by_age;
  std::uint64_t total = 0;
  while (const dirent* file = readdir(folder.get())) {
    const std::string_view name = file->d_name;
    if (name.size() != digest_size + entry_suffix.size() || !name.ends_with(entry_suffix)) continue;
    struct stat status{};
    if (fstatat(dirfd(folder.get()), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const Entry entry{file->d_name, room_for(static_cast<std::uint64_t>(status.st_size))};
    by_age.emplace(std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec), entry);
    total += entry.bytes;
  }
  for (const auto& [time, entry] : by_age) {
    if (total <= goal) break;
    if (unlinkat(dirfd(folder.get()), entry.name.c_str(), 0) == 0) total -= entry.bytes;
  }
  return total;
}

std::string name_for(std::string_view key) { return digest(key).append(entry_suffix); }

}  // namespace

std::optional<std::string> DiskCache::find(std::string_view key) const {
  const std::string name = name_for(key);
  const File file(directory_ + "/" + name, O_RDONLY);
  if (!file.is_trusted()) return {};
  std::optional<std::string> value = unsealed(name, file.read(most_bytes_));
  if (value) file.touch();
  return value;
}

bool DiskCache::store(std::string_view key, std::string_view value) const {
  const std::string name = name_for(key);
  const std::string bytes = sealed(name, value);
  const std::uint64_t needed = room_for(bytes.size());
  if (needed + room_for(ledger_bytes) > most_bytes_ || !may_write(needed)) return false;
  const std::uint64_t most_besides = most_bytes_ - needed - room_for(ledger_bytes);

  make_directories(directory_);
  File ledger(directory_ + "/ledger", O_RDWR | O_CREAT);
  if (!ledger.lock()) return false;
  std::optional<std::uint64_t> total = total_in(ledger);
  // By more than it must, or a full cache would be listed for each new entry.
  if (!total || *total > most_besides) total = shrink(directory_, most_besides - most_besides / 8);
  // The ledger comes first, so that a writer which is killed leaves it too high and never too low.
  if (*total > most_besides || !ledger.write(ledger_text(*total + needed))) return false;

  // All writers use one name, so those that are killed leave at most one file between them.
  const std::string draft = directory_ + "/draft";
  unlink(draft.c_str());
  const bool is_stored = File(draft, O_WRONLY | O_CREAT | O_EXCL).write(bytes) &&
                         rename(draft.c_str(), (directory_ + "/" + name).c_str()) == 0;
  if (!is_stored) unlink(draft.c_str());
  return is_stored;
}

}  // namespace kiln
