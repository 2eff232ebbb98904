#include "mpi/rank.hpp"

#include <utility>

#include "backends/cuda/api.hpp"
#include "kiln/detail/native_access.hpp"
#include "kiln/error.hpp"

namespace kiln::mpi::detail {

using kiln::detail::NativeAccess;

Rank::Rank(std::shared_ptr<Communicator> communicator, Accelerator gpu, bool is_cuda_aware)
    : communicator_(std::move(communicator)),
      gpu_(std::move(gpu)),
      is_cuda_aware_(is_cuda_aware && gpu_.backend() == Backend::cuda) {
  if (!is_cuda_aware_) return;
  // MPI works in the thread's current context, and kiln's calls leave that as they find it.
  const auto context = static_cast<cuda::ContextHandle>(NativeAccess::context(gpu_, Backend::cuda));
  cuda::check(cuda::api().push_context(context), "give MPI the device's context");
}

void Rank::leave() {
  gpu_.synchronize();
  together("returned from kiln::mpi::run", {}, [] {});
  communicator_->close();
  cuda::ContextHandle context = nullptr;
  if (is_cuda_aware_) cuda::api().pop_context(&context);
}

std::byte* Rank::address_of(View<std::byte> bytes) const {
  if (is_cuda_aware_) return NativeAccess::pointer(bytes, Backend::cuda);
  const bool is_host = gpu_.backend() == Backend::cpu || gpu_.backend() == Backend::debug;
  return is_host ? NativeAccess::pointer(bytes, Backend::cpu) : nullptr;
}

std::span<std::byte> Rank::staging(std::int64_t bytes) {
  if (std::cmp_less(staging_.size(), bytes)) staging_ = gpu_.allocate_pinned<std::byte>(bytes);
  return staging_;
}

void Rank::check_open() const {
  if (communicator_->is_open()) return;
  throw InvalidArgument(
      "kiln::mpi::run has returned, so the other ranks are out of reach. Gather a split buffer "
      "before then");
}

}  // namespace kiln::mpi::detail
