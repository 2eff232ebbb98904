#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "passes/optimize/specialize.hpp"
#include "runtime/backend.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/code_options.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/kernels/launch_shape.hpp"
#include "runtime/kernels/steady_watch.hpp"
#include "runtime/log.hpp"

namespace kiln::runtime {

class CompilerJob;
class KernelStore;
class PageCompiler;
class Profiler;

/// A kernel as it is compiled for one shape and one specialization.
struct Variant : LaunchShape {
  const RegisteredKernel& kernel;
  const std::uint32_t number;  ///< Names it in a FaultRecord.
  const passes::Specialization specialization;
  const std::vector<targets::SteadyValue> steady{};  ///< If there are any, it is a steady variant.

  // Made on demand by the cache, and constant from then on.
  std::mutex mutex{};
  SharedCode code{};
  targets::VariantNeeds needs{};
  std::unique_ptr<Program> program{};
  std::unique_ptr<SteadyWatch> watch{};  ///< Null unless steady variants may take its place.
  std::atomic<bool> loaded = false;      ///< Once it is, the above can be read without the mutex.

  std::string binary{};   ///< The driver's, from the disk cache, until it has been loaded.
  bool was_kept = false;  ///< It came from a cache.

  // In a page, until it has code.
  std::shared_ptr<CompilerJob> job{};
  Variant* stand_in = nullptr;
  std::int64_t launches_without_code = 0;
};

/// The variants that one accelerator has needed. It is safe to use from any thread, and compiling
/// one variant holds up no other.
class KernelCache {
 public:
  struct Settings {
    int max_variants;
    std::shared_ptr<const KernelStore> store;      ///< Null if nothing is kept on disk.
    std::shared_ptr<const PageCompiler> compiler;  ///< Null on the desktop.
    Profiler* profiler;                            ///< Null unless profiling is on.
  };

  KernelCache(Engine& engine, const DeviceProperties& device, Log& log, CodeOptions options,
              Settings settings);
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;
  ~KernelCache();

  enum class Purpose : std::uint8_t { launch, inspection };

  /// Throws InvalidArgument unless the device can run the kernel in such groups.
  LaunchShape shape_for(const RegisteredKernel& kernel, const Groups& groups) const;
  LaunchShape shape_for(const Extent& extent, int rank) const {
    return shape_over(extent, rank, engine_, device_, options_.coarsen);
  }

  std::optional<targets::Scratch> scratch_for(const KernelImage& image) const;

  /// The variant that knows most about these arguments, of those that the kernel has or may add.
  Variant& find(const RegisteredKernel& kernel, const LaunchShape& asked,
                const LaunchArguments& arguments, Purpose purpose);

  /// What to launch in place of a variant that is loaded: a steady variant if one is ready, and
  /// else itself. It may start to compile one.
  Variant& steadiest(Variant& variant, const Extent& extent, const LaunchArguments& arguments) {
    return variant.watch ? watch_launch(variant, extent, arguments) : variant;
  }

  /// The variant that was launched last, or else one that would serve any arguments. `rank` is
  /// zero for a kernel without an index.
  Variant& latest(const RegisteredKernel& kernel, int rank);

  Variant& numbered(std::uint32_t number);

  const std::string& source(Variant& variant);
  const Program& program(Variant& variant) {
    if (!variant.loaded.load(std::memory_order_acquire)) compile(variant);
    return *variant.program;
  }

  // In a page, the two above compile on its thread. These spare it that.

  /// A variant that is ready made and does the same, while the compiler has not made this one. It
  /// is asked once for each launch, and starts on this one after a few.
  Variant& or_stand_in(Variant& wanted);
  /// Has a worker generate the code. Gives what to wait for, or null if there is no need.
  std::shared_ptr<const Marker> start_generating(Variant& variant);
  /// After that, the same for the compiler itself, if the variant's self-checks will need it.
  std::shared_ptr<const Marker> start_self_checks(Variant& variant);

 private:
  struct Variants {
    std::map<LaunchShape, std::map<std::string, Variant*, std::less<>>> by_shape_and_fingerprint;
    std::array<int, 4> count_by_detail{};
    Variant* latest = nullptr;
    /// The key that `latest` has above, if it has one.
    std::optional<std::string_view> latest_fingerprint;
    std::map<std::string, Variant*> stand_ins;  ///< By their orders' keys.
  };

  LaunchShape within_bound(const LaunchShape& shape, const RegisteredKernel& kernel,
                           const Variants& known) const;
  bool take_room(const RegisteredKernel& kernel, Variants& known, Detail detail) const;
  Variant& add(const RegisteredKernel& kernel, const LaunchShape& shape,
               passes::Specialization specialization,
               std::vector<targets::SteadyValue> steady = {});
  Variant& watch_launch(Variant& variant, const Extent& extent, const LaunchArguments& arguments);
  Variant* compile_steady(Variant& plain, SteadyWatch::Request request) noexcept;
  void start_watching(Variant& variant) const;
  void compile(Variant& variant);
  void obtain_code(Variant& variant);
  targets::Order order_for(const Variant& variant) const;
  void generate(Variant& variant);
  CompilerJob& job_for(Variant& variant);
  Variant* find_stand_in(const Variant& wanted);
  void load(Variant& variant);

  Engine& engine_;
  const DeviceProperties& device_;
  Log& log_;
  CodeOptions options_;
  Settings settings_;
  Detail finest_;
  Detail coarsest_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Variant>> variants_;
  std::unordered_map<const RegisteredKernel*, Variants> by_kernel_;
};

}  // namespace kiln::runtime
