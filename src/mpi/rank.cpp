#include "mpi/rank.hpp"

#include <utility>

#include "kiln/detail/native_access.hpp"
#include "kiln/error.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::mpi::detail {

using kiln::detail::NativeAccess;

namespace {

runtime::Engine& engine_of(const Accelerator& gpu) {
  return *kiln::detail::handle_of(gpu).get().device().engine;
}

}  // namespace

Rank::Rank(std::shared_ptr<Communicator> communicator, Accelerator gpu, bool is_cuda_aware)
    : communicator_(std::move(communicator)),
      gpu_(std::move(gpu)),
      is_cuda_aware_(is_cuda_aware && gpu_.backend() == Backend::cuda) {
  // MPI works in the thread's current context, and kiln's calls leave that as they find it.
  if (is_cuda_aware_) engine_of(gpu_).push_context();
}

void Rank::leave() {
  gpu_.synchronize();
  together("returned from kiln::mpi::run", {}, [] {});
  communicator_->close();
  if (is_cuda_aware_) engine_of(gpu_).pop_context();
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
