#include "runtime/profiling/profile_data.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t most_spans = 1 << 20;

/// Threads that compile come after the streams in a trace.
constexpr std::uint32_t first_compiler_track = 1 << 30;

/// The bytes of the UTF-8 character that starts the text, or zero if they are not one.
std::size_t character_size(std::string_view text) {
  const auto byte = [&](std::size_t index) {
    return index < text.size() ? static_cast<std::uint8_t>(text[index]) : 0;
  };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  // The bounds on the second byte rule out long forms, surrogates and what lies past Unicode.
  const int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (lead < 0xC2 || lead > 0xF4 || byte(1) < least || byte(1) > most) return 0;
  const std::size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t index = 2; index < size; ++index) {
    if (byte(index) >> 6 != 2) return 0;
  }
  return size;
}

/// A kernel's name may hold a file's, and so any bytes.
std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    const auto lead = static_cast<std::uint8_t>(text.front());
    if (size == 0 || lead < ' ' || lead == '"' || lead == '\\') {
      quoted += format("\\u{:04x}", size == 0 ? 0xFFFD : lead);
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return quoted + '"';
}

std::string naming_event(std::string_view what, int process, std::uint32_t track,
                         std::string_view name) {
  return format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                process, track, json_string(name));
}

std::string kernel_table(std::vector<ProfileRow> rows) {
  insertion_sort(rows, [](const ProfileRow& row) { return -row.seconds; });
  std::string text =
      "  device ms  launches    mean us  compile ms  variants     bytes in    bytes out  kernel\n";
  for (const ProfileRow& row : rows) {
    const double mean = row.seconds / static_cast<double>(std::max<std::uint64_t>(row.count, 1));
    text += format("{:11.3f} {:9} {:10.1f} {:11.3f} {:9} {:12} {:12}  {}\n", row.seconds * 1e3,
                   row.count, mean * 1e6, row.compile_seconds * 1e3, row.variants, row.uploaded,
                   row.downloaded, row.name);
  }
  return text;
}

std::string transfer_table(const ProfileData& data) {
  std::string text;
  for (const ProfileRow& row : data.transfers) {
    if (row.count == 0) continue;
    text += format("{:11.3f} {:9} {:12}  {}\n", row.seconds * 1e3, row.count, row.bytes, row.name);
  }
  return text.empty() ? text : "  device ms     count        bytes  transfer\n" + text;
}

}  // namespace

void ProfileData::add(const Span& span) {
  if (spans.size() < most_spans) return spans.push_back(span);
  ++lost_spans;
}

std::string table_of(const ProfileData& data) {
  std::string text = format("kiln profile of {}\n{}{}", data.device, kernel_table(data.kernels),
                            transfer_table(data));
  if (!data.has_clock) text += "This device has no timer, so its times are by the host's clock.\n";
  if (data.untimed > 0) text += format("{} of these could not be timed.\n", data.untimed);
  if (data.lost_spans > 0) text += format("The trace lacks the last {}.\n", data.lost_spans);
  return text;
}

std::string trace_events_of(const ProfileData& data) {
  std::string text = naming_event("process", data.number, 0,
                                  data.device + (data.has_clock ? "" : " (the host's clock)"));
  std::vector<std::uint32_t> named;
  for (const Span& span : data.spans) {
    const bool compiles = span.activity == Activity::compile;
    const bool transfers = span.activity < Activity::launch;
    const std::uint32_t track = span.track + (compiles ? first_compiler_track : 1);
    if (std::find(named.rbegin(), named.rend(), track) == named.rend()) {
      named.push_back(track);
      text += ",\n" + naming_event("thread", data.number, track,
                                   format("{} {}", compiles ? "compiler" : "stream", span.track));
    }
    text += format(
        ",\n"
        R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f})",
        json_string(span.name),
        compiles    ? "compile"
        : transfers ? "transfer"
                    : "kernel",
        data.number, track, span.start * 1e6, span.seconds * 1e6);
    text += transfers ? format(R"(,"args":{{"bytes":{}}}}})", span.bytes) : "}";
  }
  return text;
}

}  // namespace kiln::runtime
