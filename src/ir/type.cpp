#include "ir/type.hpp"

#include "support/format.hpp"

namespace kiln::ir {

std::string name(Type type) {
  const std::string_view element = scalar_table[static_cast<std::size_t>(element_of(type))].name;
  if (is_tile(type)) return format("{}x{}x{}", element, rows_of(type), lanes_of(type));
  return is_vector(type) ? format("{}x{}", element, lanes_of(type)) : std::string(element);
}

std::optional<Type> type_named(std::string_view text) {
  for (std::size_t element = 0; element < scalar_table.size(); ++element) {
    if (!text.starts_with(scalar_table[element].name)) continue;
    for (unsigned rows = 1; rows <= most_rows; rows *= 2) {
      for (unsigned lanes = 1; lanes <= most_lanes; lanes *= 2) {
        const Type type = tile_of(static_cast<Type>(element), rows, lanes);
        if (name(type) == text) return type;
      }
    }
  }
  return {};
}

}  // namespace kiln::ir
