// The folder of entries, and the kernels that accelerators keep in it.
#include "support/native/disk_cache.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/native/cache_settings.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

struct Scratch {
  Scratch() { mkdtemp(path.data()); }
  ~Scratch() { fs::remove_all(path); }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto& file : fs::recursive_directory_iterator(path)) {
      if (file.path().extension() == ".entry") found.push_back(file);
    }
    return found;
  }

  std::uintmax_t bytes() const {
    std::uintmax_t total = 0;
    for (const auto& file : fs::directory_iterator(path)) total += file.file_size();
    return total;
  }

  std::string path = fs::temp_directory_path() / "kiln cache XXXXXX";
};

std::string value_for(int key) { return std::string(8000, static_cast<char>(key)); }

pid_t in_child(auto work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  return child;
}

bool succeeds(pid_t child) {
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(DiskCache, NeverGivesWhatWasNotStoredForTheKey) {
  const Scratch folder;
  const DiskCache cache(folder.path + "/made/as/needed", 1 << 20);
  ASSERT_TRUE(cache.store("other", "its value"));
  const fs::path other = folder.entries().at(0);
  const std::string of_other = *read_file(other);
  fs::remove(other);
  ASSERT_TRUE(cache.store("key", "value"));
  EXPECT_EQ(cache.find("key"), "value");
  EXPECT_EQ(cache.find("other"), std::nullopt);

  const fs::path entry = folder.entries().at(0);
  const std::string whole = *read_file(entry);
  std::vector<std::string> damaged{whole + "x", of_other};
  for (std::size_t at = 0; at < whole.size(); ++at) {
    damaged.push_back(whole.substr(0, at));
    damaged.emplace_back(whole)[at] ^= 1;
  }
  for (const std::string& bytes : damaged) {
    write_file(entry, bytes);
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
  fs::remove(entry);
  mkfifo(entry.c_str(), 0600);
  EXPECT_EQ(cache.find("key"), std::nullopt);
  EXPECT_TRUE(cache.store("key", "value"));
  EXPECT_EQ(cache.find("key"), "value");
}

TEST(DiskCache, MakesRoomByRemovingOnlyItsOwnOldestEntries) {
  const Scratch folder;
  const DiskCache cache(folder.path, 64 << 10);
  write_file(folder.path + "/notes.txt", "");
  for (int key = 0; key < 30; ++key) {
    if (key == 20) write_file(folder.path + "/ledger", "0");
    ASSERT_TRUE(cache.store(std::to_string(key), value_for(key)));
    EXPECT_LE(folder.bytes(), 64 << 10);
    for (const fs::path& entry : folder.entries()) {
      fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::minutes(1));
    }
    EXPECT_EQ(cache.find("0"), value_for(0));
  }
  EXPECT_EQ(cache.find("1"), std::nullopt);
  EXPECT_FALSE(cache.store("large", std::string(64 << 10, 'x')));
  EXPECT_EQ(cache.find("29"), value_for(29));
  EXPECT_TRUE(fs::exists(folder.path + "/notes.txt"));
}

TEST(DiskCache, IsSharedByProcessesThatMayBeKilled) {
  const Scratch folder;
  const DiskCache cache(folder.path, 64 << 10);
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const std::string key = std::to_string(round % 13);
      if (cache.find(key).value_or(value_for(round % 13)) != value_for(round % 13)) return false;
      cache.store(key, value_for(round % 13));
    }
    return true;
  };
  const std::vector survivors{in_child([&] { return churn(100); }),
                              in_child([&] { return churn(100); })};
  for (int victim = 0; victim < 5; ++victim) {
    const pid_t child = in_child([&] { return churn(1'000'000); });
    ASSERT_GT(child, 0);
    usleep(3000);
    kill(child, SIGKILL);
    succeeds(child);
  }
  for (const pid_t child : survivors) EXPECT_TRUE(succeeds(child));
  EXPECT_TRUE(churn(13));
  EXPECT_EQ(cache.find("12"), value_for(12));
  EXPECT_LE(folder.bytes(), 64 << 10);
}

TEST(DiskCache, StoresNothingWhereItCannotWrite) {
  EXPECT_FALSE(DiskCache("/dev/null/folder", 1 << 20).store("key", "value"));
  const Scratch folder;
  EXPECT_TRUE(succeeds(in_child([&] {
    const rlimit limit{5000, 5000};
    setrlimit(RLIMIT_FSIZE, &limit);
    return !DiskCache(folder.path, 1 << 20).store("key", value_for(1));
  })));
}

TEST(DiskCache, FollowsItsSettingsAndThenTheEnvironment) {
  EXPECT_FALSE(open_cache({}, "part")) << "tests must leave the user's cache alone";
  const ScopedVariable on("KILN_CACHE", nullptr);
  const ScopedVariable unchosen("KILN_CACHE_DIR", nullptr);
  const ScopedVariable caches("XDG_CACHE_HOME", "/caches");
  EXPECT_EQ(open_cache({}, "part")->directory(), "/caches/kiln/part");
  const ScopedVariable chosen("KILN_CACHE_DIR", "/chosen");
  EXPECT_EQ(open_cache({}, "part")->directory(), "/chosen/part");
  EXPECT_EQ(open_cache({.directory = "/in/code"}, "part")->directory(), "/in/code/part");
  EXPECT_FALSE(open_cache({.is_on = false}, "part"));
  for (const char* size : {"much", "-1", "1T", "99999999999G"}) {
    const ScopedVariable wrong("KILN_CACHE_SIZE", size);
    EXPECT_THAT([] { Context(); }, throws<InvalidArgument>("KILN_CACHE_SIZE", size));
  }
  EXPECT_THAT([] { Context({.cache_bytes = -1}); }, throws<InvalidArgument>("cache_bytes"));
}

class KeptKernels : public OnEachBackend {
 protected:
  /// Closes the last accelerator, so all that they share is the folder.
  void reopen(const AcceleratorOptions& options = {}) {
    const auto keep = [this](LogTopic, std::string_view message) { log += message; };
    gpu = Context({.log = keep,
                   .log_topics = {{LogTopic::compile}},
                   .disk_cache = true,
                   .cache_directory = folder.path})
              .create_accelerator(GetParam(), options);
    log.clear();
  }

  /// `debug` compiles nothing.
  bool was_generated() const {
    return GetParam() != Backend::debug && log.find("from IR") != log.npos;
  }
  bool compiles() const { return GetParam() != Backend::debug; }

  Scratch folder;
  std::string log;
};
KILN_ON_EACH_BACKEND(KeptKernels);

void weigh(Index1D i, View<int> values, Specialized<int> factor) {
  static constexpr std::array weights{1, 10, 100};
  if (values[i] < 0) std::abort();
  values[i] *= weights[i % 3] * factor;
}

std::vector<int> weighed(Accelerator& gpu, int factor, int first = 1) {
  auto values = gpu.upload({first, 2, 3, 4});
  gpu.launch<weigh>(4, values, factor);
  return values.download();
}

TEST_P(KeptKernels, AreUsedOnlyForTheSameVariantAndOptions) {
  reopen({.coarsen = true});
  EXPECT_THAT(weighed(gpu, 1), ElementsAre(1, 20, 300, 4));
  EXPECT_EQ(was_generated(), compiles());
  const std::string source = gpu.load<weigh>().source();

  reopen({.coarsen = true});
  EXPECT_THAT(weighed(gpu, 1), ElementsAre(1, 20, 300, 4));
  EXPECT_THAT([&] { weighed(gpu, 1, -1); }, throws<KernelFault>("weigh", "abort"));
  EXPECT_EQ(gpu.load<weigh>().source(), source);
  EXPECT_FALSE(was_generated());
  EXPECT_THAT(weighed(gpu, 2), ElementsAre(2, 40, 600, 8));

  reopen({.checked = true, .coarsen = true});
  auto values = gpu.allocate<int>(4);
  gpu.load<weigh>().source(4, values, 1);
  EXPECT_EQ(was_generated(), compiles());
  EXPECT_EQ(folder.entries().size(), compiles() ? 2 : 0);
}

TEST_P(KeptKernels, AreMadeAgainWhenDamaged) {
  reopen();
  weighed(gpu, 1);
  for (const fs::path& entry : folder.entries()) fs::resize_file(entry, fs::file_size(entry) / 2);
  for (const bool is_mended : {false, true}) {
    reopen();
    EXPECT_THAT(weighed(gpu, 1), ElementsAre(1, 20, 300, 4));
    EXPECT_EQ(was_generated(), compiles() && !is_mended);
  }
}

TEST_P(KeptKernels, MayCooperate) {
  KILN_NEEDS(Feature::barriers);
  const auto reverse = [](View<int> values) {
    const View<int> tile = dynamic_shared<int>();
    const int thread = group::index().x;
    tile[thread] = values[thread];
    group::barrier();
    values[thread] = tile[3 - thread];
  };
  for (const bool is_warm : {false, true}) {
    reopen();
    auto values = gpu.upload({1, 2, 3, 4});
    gpu.launch(Groups{1, 4, 16}, reverse, values);
    EXPECT_THAT(values.download(), ElementsAre(4, 3, 2, 1));
    EXPECT_EQ(was_generated(), compiles() && !is_warm);
  }
}

}  // namespace
}  // namespace kiln::testing
