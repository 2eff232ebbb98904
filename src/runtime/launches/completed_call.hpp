#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kiln/detail/stream_handle.hpp"
#include "runtime/kernel_registry.hpp"

namespace kiln::runtime {

/// A call with what the run time adds to its arguments: see ArgumentLayout::given_size. It holds
/// the scratch buffer, which like any other may be freed as soon as the launch is queued.
class CompletedCall {
 public:
  /// A call that only finds a variant has a scratch of no real size.
  CompletedCall(const detail::StreamHandle& stream, const RegisteredKernel& kernel,
                const detail::KernelCall& given, bool launches);
  CompletedCall(const CompletedCall&) = delete;
  CompletedCall& operator=(const CompletedCall&) = delete;
  ~CompletedCall() { detail::StreamHandle::free(scratch_); }

  const detail::KernelCall& get() const { return call_; }

 private:
  std::vector<std::byte> arguments_;
  detail::KernelCall call_;
  std::uint64_t scratch_ = 0;
};

}  // namespace kiln::runtime
