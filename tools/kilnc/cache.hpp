#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kiln::kilnc {

/// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

/// What `compute` gives, or gave before for this key and this build of kilnc. The cache is in
/// KILN_CACHE_DIR, or else the user's cache folder. An entry that is damaged is computed again, and
/// a folder that cannot be written only costs time.
std::string cached(const std::string& key, const std::function<std::string()>& compute);

}  // namespace kiln::kilnc
