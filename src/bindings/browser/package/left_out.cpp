// Takes the place of what the package's JavaScript has no way to ask for: profiles, and copies
// between accelerators.
#include "runtime/copies/peer_copy.hpp"
#include "runtime/profiling/profiler.hpp"
#include "support/internal_error.hpp"

namespace kiln::runtime {

std::unique_ptr<Profiler> make_profiler(const AcceleratorOptions& /*options*/,
                                        const Device& /*device*/, const Engine& /*engine*/) {
  return nullptr;
}

Profiler::~Profiler() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void Profiler::note_compiling(const RegisteredKernel& /*kernel*/, const Program* /*program*/,
                              double /*start*/) {}

std::unique_ptr<Queue> profiled(std::unique_ptr<Queue> queue, Profiler* /*profiler*/) {
  return queue;
}

void copy_between(const CopyEnd& /*to*/, const CopyEnd& /*from*/) {
  throw InternalError("the package let a copy between accelerators through");
}

Task<> copy_between_async(const CopyEnd& to, const CopyEnd& from) {
  copy_between(to, from);
  return {};
}

}  // namespace kiln::runtime
