// Finding and opening devices.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/accelerator.hpp"
#include "kiln/detail/kernel_record.hpp"
#include "kiln/device.hpp"
#include "kiln/log.hpp"
#include "kiln/requirements.hpp"
#include "kiln/task.hpp"

namespace kiln {

/// Each option that is not set follows its environment variable.
struct ContextOptions {
  /// The only back end that `create_accelerator()` considers. KILN_BACKEND.
  std::optional<Backend> backend{};
  /// The path of libkiln_cpu.so, which is then sought nowhere else. KILN_CPU_MODULE.
  std::optional<std::string> cpu_module{};
  /// The most workers that each wasm accelerator starts, in place of one for each core.
  /// KILN_WASM_WORKERS.
  std::optional<int> wasm_workers{};
  /// Receives the log, in place of the standard error stream.
  LogCallback log{};
  /// What is logged. KILN_LOG; without that, the usual topics if there is a callback.
  std::optional<std::vector<LogTopic>> log_topics{};
  /// The path of libwgpu_native.so, which is then sought nowhere else. KILN_WGPU_LIBRARY.
  std::optional<std::string> wgpu_library{};
  /// Whether compiled kernels are kept on disk, or in a page between visits. KILN_CACHE; without
  /// that, they are.
  std::optional<bool> disk_cache{};
  /// Where. KILN_CACHE_DIR; without that, `kiln` in the user's folder for caches.
  std::optional<std::string> cache_directory{};
  /// The most room that they take. KILN_CACHE_SIZE; without that, 512 MiB.
  std::optional<std::int64_t> cache_bytes{};
  /// The only pass after which LogTopic::ir shows the IR. KILN_LOG_PASS.
  std::optional<std::string> log_pass{};
};

/// Knows this machine's devices. It loads a driver only when a call needs it, is safe to use from
/// any thread, and need not outlive its accelerators.
class Context {
 public:
  // Inlined, so that each program or shared library passes its own table of kernels.
  [[gnu::always_inline]] Context() : Context(ContextOptions{}) {}
  [[gnu::always_inline]] explicit Context(const ContextOptions& options)
      : Context(options, kiln_embedded_kernels) {}
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// The devices of every back end that works here, best first.
  const std::vector<Device>& devices() const;

  /// Those that meet the requirements.
  std::vector<Device> devices(const Requirements& requirements) const;

  /// Opens the best device, or the best of the back end that the options or KILN_BACKEND name.
  [[nodiscard]] Accelerator create_accelerator(const AcceleratorOptions& options = {}) const;

  /// The same among the devices that meet the requirements. Throws UnsupportedFeature if none does.
  [[nodiscard]] Accelerator create_accelerator(const Requirements& requirements,
                                               const AcceleratorOptions& options = {}) const;

  /// Opens the best device of a back end, or throws BackendUnavailable with the reason. It is a
  /// template so that `{}` does not pass for the first back end.
  [[nodiscard]] Accelerator create_accelerator(std::same_as<Backend> auto backend,
                                               const AcceleratorOptions& options = {}) const {
    return open(backend, options);
  }

  /// Opens one of `devices()`.
  [[nodiscard]] Accelerator create_accelerator(const Device& device,
                                               const AcceleratorOptions& options = {}) const;

  /// The forms that a browser needs. On the desktop, the task has finished when it is returned.
  [[nodiscard, gnu::always_inline]] static Task<Context> create_async(
      const ContextOptions& options = {}) {
    return create_async(options, kiln_embedded_kernels);
  }
  [[nodiscard]] Task<Accelerator> create_accelerator_async(
      const AcceleratorOptions& options = {}) const;
  [[nodiscard]] Task<Accelerator> create_accelerator_async(
      const Requirements& requirements, const AcceleratorOptions& options = {}) const;
  [[nodiscard]] Task<Accelerator> create_accelerator_async(
      std::same_as<Backend> auto backend, const AcceleratorOptions& options = {}) const {
    return open_async(backend, options);
  }
  [[nodiscard]] Task<Accelerator> create_accelerator_async(
      const Device& device, const AcceleratorOptions& options = {}) const;

 private:
  friend struct detail::NativeAccess;
  struct State;

  Context(const ContextOptions& options, const char* kernel_table);
  static Task<Context> create_async(ContextOptions options, const char* kernel_table);
  Accelerator open(Backend backend, const AcceleratorOptions& options) const;
  Task<Accelerator> open_async(Backend backend, const AcceleratorOptions& options) const;
  Accelerator adopt(Backend backend, void* device, const AcceleratorOptions& options) const;
  Accelerator open_in_turn(std::size_t turn, const AcceleratorOptions& options) const;
  State& state() const;

  std::shared_ptr<State> state_;
};

}  // namespace kiln
