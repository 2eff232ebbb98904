#include "os/machine.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string_view>
#include <thread>

namespace kiln::os {
namespace {

/// What follows `label` and its colon, on the first line of the file that starts with it.
std::string read_field(const std::string& path, std::string_view label) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(label)) continue;
    return line.substr(std::min(line.find_first_not_of(" \t:", label.size()), line.size()));
  }
  return {};
}

std::optional<std::int64_t> read_number(const std::string& path, std::string_view label = "") {
  const std::string text = read_field(path, label);
  std::int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return {};
  return number;
}

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// The tightest limit of this process's control group and those around it.
std::int64_t container_memory_limit() {
  const std::string root = "/sys/fs/cgroup";
  std::int64_t limit = read_number(root + "/memory/memory.limit_in_bytes").value_or(unlimited);
  for (std::filesystem::path group = read_field("/proc/self/cgroup", "0::");;
       group = group.parent_path()) {
    limit = std::min(limit, read_number(root + group.string() + "/memory.max").value_or(unlimited));
    if (!group.has_relative_path()) return limit;
  }
}

std::int64_t installed_memory() {
  struct sysinfo system{};
  if (sysinfo(&system) != 0) return unlimited;
  return static_cast<std::int64_t>((system.totalram + system.totalswap) * system.mem_unit);
}

}  // namespace

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::string processor_name() {
  const std::string name = read_field("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

std::int64_t host_memory_bytes() {
  static const std::int64_t bytes = std::min(installed_memory(), container_memory_limit());
  return bytes;
}

std::int64_t available_host_memory_bytes() {
  const auto kibibytes = read_number("/proc/meminfo", "MemAvailable");
  if (!kibibytes) return host_memory_bytes();
  return (*kibibytes + read_number("/proc/meminfo", "SwapFree").value_or(0)) * 1024;
}

}  // namespace kiln::os
