#include "kiln/mpi/world.hpp"

#include <memory>

#include "kiln/detail/native_access.hpp"
#include "mpi/rank.hpp"
#include "runtime/environment.hpp"

namespace kiln::mpi {
namespace {

bool wants_device_pointers(const RunOptions& options) {
  if (options.cuda_aware) return *options.cuda_aware;
  return runtime::cuda_aware_mpi_from_environment().value_or(detail::mpi_is_cuda_aware());
}

}  // namespace

int detail::run(const RunOptions& options, const std::function<Context()>& make_context,
                const std::function<int(World&)>& body) {
  const auto communicator = std::make_shared<Communicator>();
  std::shared_ptr<Rank> rank;  // Out here, so that a failure need not wait for the device.
  try {
    const auto local_rank = static_cast<std::size_t>(communicator->rank_on_node());
    rank = std::make_shared<Rank>(
        communicator, NativeAccess::open_in_turn(make_context(), local_rank, options.accelerator),
        wants_device_pointers(options));
    World world(rank);
    const int status = body(world);
    rank->leave();
    return status;
  } catch (...) {
    communicator->abort_with_exception();
  }
}

int World::rank() const { return rank_->number(); }

int World::size() const { return rank_->count(); }

Accelerator& World::accelerator() const { return rank_->gpu(); }

bool World::is_cuda_aware() const { return rank_->is_cuda_aware(); }

void World::synchronize() {
  rank_->gpu().synchronize();
  rank_->together("called synchronize", {}, [] {});
}

}  // namespace kiln::mpi
