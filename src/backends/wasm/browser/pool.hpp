#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "runtime/backend.hpp"

namespace kiln::wasm {

/// Zero where there are no workers.
int browser_cores();
/// Whether workers can share memory with the page.
bool can_share_memory();

/// `fused` means that relaxed SIMD's multiply-add rounds once.
enum class Simd : std::int8_t { not_yet_known = -1, none, plain, fused };
/// The first call starts the browser's tests, and the event loop is woken when they are done.
Simd browser_simd();

/// Throws DeviceError, with the browser's words, for a module that is past one of its limits. A
/// worker that found this out would take the whole accelerator with it. A module that is too
/// small to reach a limit is not shown to the browser, since WebKit can take a second to answer.
void check_in_browser(std::string_view binary, std::string_view kernel_name);

/// A launch, as the workers read it.
struct Job {
  double count;    ///< Of indices or groups.
  double chunk;    ///< How many of them a worker claims at a time.
  double program;  ///< A number that no other code has.
  double code;
  double code_bytes;
  double data;    ///< The arguments are copied to its start.
  double stacks;  ///< The first worker's.
  double stack_pitch;
};

enum class Direction : std::uint8_t { within_device, to_device, to_host };

/// A memory and the workers that use it, which wasm_pool.js keeps and starts when they are first
/// needed. Commands run in order. Once a worker has failed, all that gives or awaits work throws
/// DeviceLost.
class Pool {
 public:
  Pool(int workers, bool shared);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// To that many pages in all. False if the browser refuses.
  [[nodiscard]] bool grow(std::uint32_t pages);
  void zero(std::uint32_t start, std::uint32_t bytes);
  /// Is done with the host's bytes on return, if it reads them.
  void copy(Direction direction, std::uintptr_t to, std::uintptr_t from, const runtime::Runs& runs);
  void launch(const Job& job, std::span<const std::byte> arguments);

  /// The point after all commands so far. It must not outlive the pool.
  std::unique_ptr<runtime::Marker> mark();

  /// Throws if a worker has failed.
  void check() const;

 private:
  int id_;
};

}  // namespace kiln::wasm
