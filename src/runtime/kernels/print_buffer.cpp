#include "runtime/kernels/print_buffer.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "runtime/kernels/print_format.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

std::string text_of(std::span<const std::uint64_t> words, KernelCache& kernels) {
  std::string text;
  while (!words.empty()) {
    const auto record = std::bit_cast<PrintRecord>(words.front());
    if (record.site_plus_one == 0) break;
    const ir::Site& site = kernels.numbered(record.kernel).code->sites.at(record.site_plus_one - 1);
    words = append_printed(text, site.message, words.subspan(1));
  }
  return text;
}

void write(std::FILE* to, std::string_view text) { std::fwrite(text.data(), 1, text.size(), to); }

}  // namespace

void write_prints(const std::byte* buffer, KernelCache& kernels) {
  PrintCounts counts{};
  std::memcpy(&counts, buffer, sizeof counts);
  if (counts.reserved_words == 0) return;
  std::vector<std::uint64_t> words(std::min(counts.reserved_words, print_buffer_words));
  std::memcpy(words.data(), buffer + sizeof counts, std::span(words).size_bytes());
  write(stdout, text_of(words, kernels));
  if (counts.lost_records == 0) return;

  std::fflush(stdout);
  write(stderr, format("kiln: the output of {} calls of printf was lost, since the {} MiB that "
                       "hold it were full. Print less, or wait for the device more often.\n",
                       counts.lost_records, print_buffer_bytes >> 20));
}

}  // namespace kiln::runtime
