#include "backends/debug/halo_checks.hpp"

#include <cstring>

#include "kiln/detail/intrinsics.hpp"

namespace kiln::debug {
namespace {

thread_local const HaloChecks* current = nullptr;

}  // namespace

HaloChecks::HaloChecks(const ArgumentLayout& layout, std::span<const std::byte> arguments)
    : layout_(layout), arguments_(arguments) {
  if (layout.held_bytes) current = this;
}

HaloChecks::~HaloChecks() { current = nullptr; }

bool HaloChecks::allows(std::uint64_t handle, std::int64_t offset) const {
  bool is_view = false;
  for (std::size_t index = 0; index < layout_.given_views(); ++index) {
    detail::ViewOrigin view;
    std::memcpy(&view, &arguments_[layout_.views[index]], sizeof view);
    if (view.handle != handle) continue;
    detail::HeldBytes held;
    std::memcpy(&held, &arguments_[layout_.held_bytes.value_or(0) + index * sizeof held],
                sizeof held);
    if (offset - view.offset >= held.first && offset - view.offset < held.end) return true;
    is_view = true;
  }
  return !is_view;
}

}  // namespace kiln::debug

void kiln_check_halo(std::uint64_t handle, std::int64_t offset, const char* file, int line) {
  const kiln::debug::HaloChecks* checks = kiln::debug::current;
  if (checks == nullptr) return;
  kiln_check(checks->allows(handle, offset), kiln::detail::beyond_the_halo, 0, 0, file, line);
}
