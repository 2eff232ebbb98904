#include "backends/webgl/reports.hpp"

#include <array>

#include "backends/webgl/transfers.hpp"
#include "image/launch_abi.hpp"

namespace kiln::webgl {
namespace {

constexpr std::uint32_t fault_words = sizeof(FaultRecord) / 4;
constexpr std::uint32_t first_print_word = fault_words + sizeof(PrintCounts) / 4;

using Stores = std::span<const Log::Store>;

/// The stores of a fault or of a print, which come in the order of their words.
Stores take_report(Stores& stores) {
  std::size_t count = 1;
  while (count < stores.size() && stores[count].index == stores[count - 1].index + 1) {
    ++count;
  }
  const Stores report = stores.first(count);
  stores = stores.subspan(count);
  return report;
}

}  // namespace

Job file_reports(Work& work, Log& log) {
  Session& session = work.kernel->session;
  const std::uint32_t buffer = work.kernel->plan.scatter.reports.value_or(0);
  const Place record({work.buffers[buffer], work.fault_record_offset});
  const std::uint64_t start = record.offset / 4;
  const bool has_print_buffer = record.block->bytes > record.offset + sizeof(FaultRecord);
  std::vector<Log::Store> all;
  co_await log.read_stores(session, buffer, all);

  std::array<std::uint32_t, first_print_word> head{};
  const std::size_t head_words = has_print_buffer ? first_print_word : fault_words;
  co_await read_runs(session, reinterpret_cast<std::byte*>(head.data()), record, {head_words * 4});
  std::uint32_t& reserved_words = head[fault_words + offsetof(PrintCounts, reserved_words) / 4];
  std::uint32_t& lost_records = head[fault_words + offsetof(PrintCounts, lost_records) / 4];

  const std::uint64_t first_free = start + first_print_word + std::uint64_t{2} * reserved_words;
  std::vector<std::uint32_t> printed;
  for (Stores left = all; !left.empty();) {
    const Stores report = take_report(left);
    const auto long_words = static_cast<std::uint32_t>(report.size() / 2);
    if (report[0].index - start < fault_words) {
      if (head[0] != 0) continue;
      for (const auto& [index, value] : report) head.at(index - start) = value;
    } else if (reserved_words + long_words <= print_buffer_words && lost_records == 0) {
      reserved_words += long_words;
      for (const Log::Store& store : report) printed.push_back(store.value);
    } else {
      ++lost_records;
    }
  }
  upload(session.canvas(), *record.block->texture, start, std::span(head).first(head_words));
  upload(session.canvas(), *record.block->texture, first_free, printed);
}

}  // namespace kiln::webgl
