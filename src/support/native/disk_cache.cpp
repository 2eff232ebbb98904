#include "support/native/disk_cache.hpp"

#include <charconv>
#include <chrono>
#include <filesystem>
#include <map>
#include <thread>

#include "os/file.hpp"
#include "support/bits.hpp"
#include "support/digest.hpp"
#include "support/format.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using os::File;

constexpr std::string_view entry_suffix = ".entry";

/// What a file takes of a disk.
std::uint64_t room_for(std::uint64_t bytes) { return round_up<std::uint64_t>(bytes, 4096); }

/// Gives up in the end, since the holder may have been stopped.
bool lock(File& file) {
  constexpr int most_tries = 250;
  for (int tries = 1;; ++tries) {
    const File::Lock outcome = file.try_to_lock();
    if (outcome != File::Lock::busy || tries == most_tries) return outcome == File::Lock::taken;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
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
  std::error_code error;
  std::error_code ignored;
  std::multimap<fs::file_time_type, std::pair<fs::path, std::uint64_t>> by_age;
  std::uint64_t total = 0;
  for (fs::directory_iterator file(directory, error); !error && file != end(file);
       file.increment(error)) {
    const fs::path& path = file->path();
    if (path.stem().native().size() != digest_size || path.extension() != entry_suffix) continue;
    const std::uintmax_t size = file->file_size(ignored);
    const std::uint64_t bytes = ignored ? 0 : room_for(size);
    by_age.emplace(file->last_write_time(ignored), std::pair(path, bytes));
    total += bytes;
  }
  if (error) return UINT64_MAX;
  for (const auto& [time, entry] : by_age) {
    if (total <= goal) break;
    if (fs::remove(entry.first, ignored)) total -= entry.second;
  }
  return total;
}

std::string name_for(std::string_view key) { return digest(key).append(entry_suffix); }

}  // namespace

std::optional<std::string> DiskCache::find(std::string_view key) const {
  const std::string name = name_for(key);
  const File file(directory_ + "/" + name, File::Use::read);
  if (!file.is_trusted()) return {};  // Entries hold code.
  std::optional<std::string> value = unsealed(name, file.read(most_bytes_));
  if (value) file.touch();
  return value;
}

bool DiskCache::store(std::string_view key, std::string_view value) const {
  const std::string name = name_for(key);
  const std::string bytes = sealed(name, value);
  const std::uint64_t needed = room_for(bytes.size());
  if (needed + room_for(ledger_bytes) > most_bytes_ || !os::may_write(needed)) return false;
  const std::uint64_t most_besides = most_bytes_ - needed - room_for(ledger_bytes);

  os::make_private_directory(directory_);
  File ledger(directory_ + "/ledger", File::Use::update_or_create);
  if (!lock(ledger)) return false;
  std::optional<std::uint64_t> total = total_in(ledger);
  // By more than it must, or a full cache would be listed for each new entry.
  if (!total || *total > most_besides) total = shrink(directory_, most_besides - most_besides / 8);
  // The ledger comes first, so that a writer which is killed leaves it too high and never too low.
  if (*total > most_besides || !ledger.write(ledger_text(*total + needed))) return false;

  // All writers use one name, so those that are killed leave at most one file between them.
  const std::string draft = directory_ + "/draft";
  std::error_code error;
  fs::remove(draft, error);
  if (File(draft, File::Use::create).write(bytes)) {
    fs::rename(draft, directory_ + "/" + name, error);
    if (!error) return true;
  }
  fs::remove(draft, error);
  return false;
}

}  // namespace kiln
