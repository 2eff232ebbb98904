#include "runtime/profiling/native/trace_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "runtime/profiling/profile_data.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

struct Traces {
  std::mutex mutex;
  std::map<std::string, std::size_t> ends;  ///< Where each file's events end.
};

Traces& traces() {
  static auto* const instance = new Traces;  // It is needed while the program ends.
  return *instance;
}

/// So that the ranks of one job, which share their environment, have a trace each.
std::string with_process_id(std::string path) {
  constexpr std::string_view mark = "%p";
  const std::size_t at = path.find(mark);
  return at == std::string::npos ? path
                                 : path.replace(at, mark.size(), std::to_string(os::process_id()));
}

}  // namespace

std::string start_trace(const std::string& path) try {
  std::string absolute =
      std::filesystem::absolute(with_process_id(path)).lexically_normal().string();
  const std::lock_guard lock(traces().mutex);
  if (traces().ends.contains(absolute) && std::filesystem::exists(absolute)) return absolute;
  write_file(absolute, format("{}{}", trace_start, trace_end));
  traces().ends[absolute] = trace_start.size();
  return absolute;
} catch (const std::runtime_error& error) {
  throw InvalidArgument(format("the profile's trace needs another path: {}", error.what()));
}

void append_to_trace(const std::string& absolute_path, std::string_view events) {
  const std::lock_guard lock(traces().mutex);
  std::size_t& end = traces().ends.at(absolute_path);
  const std::string_view comma = end > trace_start.size() ? ",\n" : "";
  std::fstream file(std::filesystem::path(absolute_path),
                    std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(static_cast<std::streamoff>(end)) << comma << events << trace_end;
  file.close();
  if (!file) {
    throw std::runtime_error(format("cannot write {}: {}", absolute_path, std::strerror(errno)));
  }
  end += comma.size() + events.size();
}

}  // namespace kiln::runtime
