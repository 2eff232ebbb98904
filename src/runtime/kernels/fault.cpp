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
  std::string text;
  for (std::string_view rest = site.message; !rest.empty();) {
    if (rest.starts_with("{0}") || rest.starts_with("{1}")) {
      text += std::to_string(operands[rest[1] - '0']);
      rest.remove_prefix(3);
    } else {
      text += rest.front();
      rest.remove_prefix(rest.starts_with("{{") ? 2 : 1);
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
