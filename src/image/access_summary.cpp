#include "image/access_summary.hpp"

#include "support/archive.hpp"

namespace kiln {

std::string encode(AccessSummary summary) { return archived(std::move(summary)); }

AccessSummary decode_summary(std::string_view bytes) {
  AccessSummary summary;
  if (!bytes.empty()) Archive{bytes}(summary);
  return summary;
}

}  // namespace kiln
