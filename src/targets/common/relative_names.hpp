// Generated code, in a form that compresses to a third of the size. Its values are named v1, v2 and
// so on, so no two of its lines are alike until each name counts back from the latest definition.
#pragma once

#include <string>
#include <string_view>

namespace kiln::targets {

/// `let v8 = v7 + v5` becomes `let v999999 = v1 + v3`. Each undoes the other, for any bytes.
std::string with_relative_names(std::string_view code);
std::string with_absolute_names(std::string_view code);

}  // namespace kiln::targets
