// The part of KernelCache that makes steady variants, when a variant's watch asks for them.

#include <algorithm>
#include <utility>

#include "runtime/kernels/kernel_cache.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/native/background.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

/// In place of any one variant.
constexpr int most_steady_variants = 16;

std::optional<std::uint64_t> value_of(const targets::Wish& wish, const Extent& extent,
                                      std::int64_t threads, const LaunchArguments& arguments) {
  using Kind = targets::Wish::Kind;
  std::uint64_t value = 0;
  switch (wish.kind) {
    case Kind::integer: value = arguments.integer_at({wish.place, wish.bytes}); break;
    case Kind::extent: return targets::packed(extent);
    case Kind::few_threads: value = threads; break;
    case Kind::room: value = arguments.room_of(wish.place); break;
  }
  if (value > wish.largest) return {};
  return wish.kind == Kind::few_threads ? 1 : value;
}

}  // namespace

void KernelCache::start_watching(Variant& variant) const {
  const bool is_wanted = options_.auto_specialize != false;
  if (!is_wanted || !variant.steady.empty() || variant.code->wishes.empty()) return;
  if (!variant.needs.pointers.stored_in.empty()) return;  // No other variant could follow them.
  variant.watch = std::make_unique<SteadyWatch>(
      variant.code->wishes,
      SteadyWatch::Settings{std::min(settings_.max_variants, most_steady_variants),
                            options_.auto_specialize == true});
}

Variant& KernelCache::watch_launch(Variant& variant, const Extent& extent,
                                   const LaunchArguments& arguments) {
  const std::int64_t threads = extent[0] * extent[1] * extent[2] *
                               (variant.over_groups ? passes::threads_in(variant.group) : 1);
  SteadyWatch::Values values;
  std::ranges::transform(variant.watch->wishes(), values.begin(), [&](const targets::Wish& wish) {
    return value_of(wish, extent, threads, arguments);
  });
  auto [steady, request] = variant.watch->observe(values, threads);
  if (request && options_.auto_specialize == true) {
    steady = compile_steady(variant, std::move(*request));
  } else if (request) {
    if constexpr (!in_page) {
      run_in_background(
          this, [this, &variant, wanted = std::move(*request)] { compile_steady(variant, wanted); },
          /*holds_up_forks=*/engine_.is_host());
    }
  }
  return steady != nullptr ? *steady : variant;
}

/// Whatever goes wrong, the plain variant will still do.
Variant* KernelCache::compile_steady(Variant& plain, SteadyWatch::Request request) noexcept {
  Variant* result = nullptr;
  try {
    std::unique_lock lock(mutex_);
    Variant& steady = add(plain.kernel, plain, plain.specialization, std::move(request.values));
    lock.unlock();
    if (source(steady) != plain.code->source) {
      compile(steady);
      result = &steady;
    }
  } catch (const std::exception& error) {
    log_.write(LogTopic::compile, format("{}: variant {} stays as it is, since {}",
                                         plain.kernel.image.name, plain.number, error.what()));
  }
  plain.watch->deliver(request.number, result);
  return result;
}

}  // namespace kiln::runtime
