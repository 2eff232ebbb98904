#include "runtime/kernels/fault.hpp"

#include <span>

#include "support/format.hpp"

namespace kiln::runtime {

std::string describe_index(const Extent& index, int rank) {
  const std::string axes = join(std::span(index).first(static_cast<std::size_t>(rank)), ", ",
                                [](std::int64_t axis) { return std::to_string(axis); });
  return rank == 1 ? axes : "(" + axes + ")";
}

std::string describe_site(const ir::Site& site, const Operands& operands,
                          std::string_view quotation) {
  // Not through `format`: the text of a user's assertion may hold any braces.
  std::string text = site.message;
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    const std::string mark = format("{{{}}}", operand);
    for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
      text.replace(at, mark.size(), std::to_string(operands[operand]));
    }
  }
  text += quotation;
  return site.file.empty() ? text : format("{} (at {}:{})", text, site.file, site.line);
}

std::string describe_fault(std::string_view kernel, const Extent& thread, int rank,
                           std::string_view cause) {
  return format("kernel '{}' failed in thread {}: {}", kernel, describe_index(thread, rank), cause);
}

}  // namespace kiln::runtime
