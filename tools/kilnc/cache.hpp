#pragma once

#include <functional>
#include <string>

namespace kiln::kilnc {

/// What `compute` gives, or gave before for this key and this build of kilnc. It follows the same
/// variables as the run time's cache.
std::string cached(const std::string& key, const std::function<std::string()>& compute);

}  // namespace kiln::kilnc
