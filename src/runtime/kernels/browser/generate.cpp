// The part of KernelCache that gets a variant's code in a page.
#include <utility>

#include "runtime/kernels/browser/page_compiler.hpp"
#include "runtime/kernels/kernel_cache.hpp"

namespace kiln::runtime {
namespace {

/// A kernel that is launched no more often than this is not worth the download of a compiler.
constexpr int most_launches_of_stand_in = 3;

}  // namespace

CompilerJob& KernelCache::job_for(Variant& variant) {
  if (!variant.job) {
    variant.job = std::make_shared<CompilerJob>(*settings_.compiler, order_for(variant), &log_,
                                                variant.number);
  }
  return *variant.job;
}

void KernelCache::generate(Variant& variant) {
  variant.was_kept = job_for(variant).was_found();
  targets::Product product = std::exchange(variant.job, {})->finish(engine_, variant.code);
  variant.needs = std::move(product.needs);
  variant.binary = std::move(product.binary);
}

std::shared_ptr<const Marker> KernelCache::start_generating(Variant& variant) {
  if (variant.code) return nullptr;
  CompilerJob& job = job_for(variant);
  job.start();
  return job.is_reached() ? nullptr : variant.job;
}

std::shared_ptr<const Marker> KernelCache::start_self_checks(Variant& variant) {
  program(variant);
  if (variant.needs.self_checks == 0) return nullptr;
  const Marker* download = settings_.compiler->pending_download();
  return download == nullptr ? nullptr
                             : std::shared_ptr<const Marker>(settings_.compiler, download);
}

Variant* KernelCache::find_stand_in(const Variant& wanted) {
  std::optional<targets::Order> order = engine_.portable(order_for(wanted));
  if (!order || log_.wants_passes()) return nullptr;
  const LaunchShape shape{wanted.rank, order->kernel.group};
  const passes::Specialization facts = order->specialization;
  auto job = std::make_shared<CompilerJob>(*settings_.compiler, std::move(*order));
  if (!job->was_found()) return nullptr;
  Variant*& known = by_kernel_[&wanted.kernel].stand_ins[job->key()];
  if (known == nullptr) {
    known = &add(wanted.kernel, shape, facts);
    known->job = std::move(job);
  }
  return known;
}

Variant& KernelCache::or_stand_in(Variant& wanted) {
  if (wanted.code) return wanted;
  CompilerJob& job = job_for(wanted);
  if (job.was_found() || job.has_reply()) return wanted;
  if (wanted.launches_without_code++ == 0) wanted.stand_in = find_stand_in(wanted);
  if (wanted.stand_in == nullptr) return wanted;
  if (wanted.launches_without_code > most_launches_of_stand_in) job.start();
  return *wanted.stand_in;
}

}  // namespace kiln::runtime
