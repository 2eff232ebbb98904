// The files of a disk cache. The input is written into each, over its start or after it.
#include <filesystem>

#include "fuzz/fuzzing.hpp"
#include "support/files.hpp"
#include "support/native/disk_cache.hpp"

namespace {

std::string entries_in(const std::string& directory) {
  std::string bytes;
  for (const auto& file : std::filesystem::directory_iterator(directory)) {
    if (file.path().extension() == ".entry") bytes += kiln::read_file(file).value_or("");
  }
  return bytes;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln;
  if (size == 0) return 0;
  const std::string_view damage(reinterpret_cast<const char*>(data) + 1, size - 1);
  const DiskCache cache("fuzzed_cache", 1 << 20);
  std::filesystem::remove_all(cache.directory());
  ensure(cache.store("key", "value"), "an empty cache has room");
  for (const auto& file : std::filesystem::directory_iterator(cache.directory())) {
    write_file(file, read_file(file).value_or("").substr(0, data[0]).append(damage));
  }
  // libFuzzer learns digests by watching them compared, so it can write a whole entry of its own.
  if (const auto found = cache.find("key")) {
    const std::string written = entries_in(cache.directory());
    ensure(cache.store("key", *found) && entries_in(cache.directory()) == written,
           "only an entry that the cache could have written is found");
  }
  ensure(cache.store("key", "new") && cache.find("key") == "new", "the cache mends itself");
  return 0;
}
