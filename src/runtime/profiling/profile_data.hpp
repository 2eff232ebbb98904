// What a profile holds, and its two forms as text.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::runtime {

enum class Activity : std::uint8_t { upload, download, copy, clear, launch, compile };
inline constexpr std::size_t transfer_kinds = 4;

/// The totals of a kernel, or of a kind of transfer.
struct ProfileRow {
  std::string_view name;
  std::uint64_t count = 0;
  double seconds = 0;
  std::uint64_t bytes = 0;

  std::uint64_t variants = 0;
  double compile_seconds = 0;
  std::uint64_t uploaded = 0;    ///< On a stream where the next launch was this kernel's.
  std::uint64_t downloaded = 0;  ///< Where the last one was.
};

struct Span {
  double start;
  double seconds;
  Activity activity = Activity::launch;
  std::uint32_t track = 0;  ///< The stream's number, or that of the thread which compiled.
  std::string_view name{};
  std::uint64_t bytes = 0;
};

struct ProfileData {
  std::string device;
  int number;  ///< Of the accelerator, in this process.
  bool has_clock;

  std::vector<ProfileRow> kernels{};
  std::array<ProfileRow, transfer_kinds> transfers{{{"upload"}, {"download"}, {"copy"}, {"clear"}}};
  std::vector<Span> spans{};
  std::uint64_t lost_spans = 0;
  std::uint64_t untimed = 0;

  /// Past a limit, it only counts them.
  void add(const Span& span);
};

std::string table_of(const ProfileData& data);

/// Chrome's trace format, which is `trace_start`, events with commas between them, and `trace_end`.
std::string trace_events_of(const ProfileData& data);
inline constexpr std::string_view trace_start = "{\"traceEvents\":[\n";
inline constexpr std::string_view trace_end = "\n]}\n";

}  // namespace kiln::runtime
