#include "conformance/maths/bounds.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "conformance/maths/samples.hpp"

namespace kiln::testing {
namespace {

constexpr std::string_view manual =
#include "maths_manual.inc"
    ;

/// `debug` runs the host's C library, which kiln promises nothing for. This much shows that the
/// right function ran, and that the references are sound.
constexpr double host_library_ulps = 16;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream rest(line.substr(1));
  for (std::string cell; std::getline(rest, cell, '|');)
    cells.push_back(cell.substr(1, cell.size() - 2));
  return cells;
}

std::vector<std::string> find_row(std::string_view row, std::string_view family) {
  std::istringstream lines{std::string(manual)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("| " + std::string(family))) continue;
    std::vector<std::string> cells = cells_of(line);
    if (cells.size() != 4) continue;
    if (!family.empty() && cells[0].find('`' + std::string(row) + '`') != std::string::npos)
      return cells;
    std::erase(cells[0], '`');
    if (cells[0] == row) return cells;
  }
  throw std::invalid_argument("docs/maths.md has no bound for " + std::string(row));
}

/// The cell that replaces one of that row's on a shader, or nothing.
std::string shader_cell(std::string_view row, Column column) {
  const std::string_view table = manual.substr(manual.find("| In a shader |"));
  std::istringstream lines{std::string(table.substr(0, table.find("\n\n")))};
  for (std::string line; column != Column::dual && std::getline(lines, line);) {
    const std::vector<std::string> cells = cells_of(line);
    if (cells[0].find('`' + std::string(row) + '`') == std::string::npos) continue;
    const std::string& cell = cells[column == Column::fast ? 2 : 1];
    return cell == "as above" ? "" : cell;
  }
  return "";
}

/// Reads "3", "3 + 2t" or either with " abs" after it.
Bound parse(const std::string& cell) {
  const std::size_t plus = cell.find('+');
  return {.ulps = std::stod(cell),
          .ulps_per_t = plus == std::string::npos ? 0 : std::stod(cell.substr(plus + 1)),
          .absolute = cell.ends_with(" abs")};
}

}  // namespace

Bound documented_bound(std::string_view row, Column column, Backend backend,
                       std::string_view family) {
  const std::vector<std::string> cells = find_row(row, family);
  const bool is_host =
      backend == Backend::cpu || backend == Backend::wasm || backend == Backend::debug;
  if (column == Column::fast && (is_host || cells[3] == "same")) column = Column::single;
  const std::string own = is_shader(backend) && family.empty() ? shader_cell(row, column) : "";
  Bound bound = parse(own.empty() ? cells[1 + static_cast<std::size_t>(column)] : own);
  bound.flushes = is_shader(backend) && column != Column::dual;
  bound.approximate = column == Column::fast;
  if (backend == Backend::debug && bound.ulps > 0.5)
    bound.ulps = std::max(bound.ulps, host_library_ulps);
  return bound;
}

}  // namespace kiln::testing
