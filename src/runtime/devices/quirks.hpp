// What a driver gets wrong cannot be told from its name, which a virtual machine, another API or a
// browser may have changed. So a small kernel asks the device itself, once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln {
class DiskCache;
}

namespace kiln::runtime {

class CompilerJob;
class PageCompiler;

/// For the log.
std::string describe(const Quirks& quirks);

/// Finds which of its back end's possible quirks a device has.
class Examination {
 public:
  /// Looks for an earlier verdict, in this process and then in the `folder`, which may be null.
  Examination(const Driver& driver, const Device& device, std::shared_ptr<const DiskCache> folder);

  bool has_verdict() const { return verdict_.has_value(); }

  /// A page calls this first, and waits for the marker if there is one, to have the kernel's code.
  const Marker* prepare(const Engine& engine, const PageCompiler& compiler);

  /// Queues the kernel, unless there is a verdict. If it gives a marker, `verdict` blocks until
  /// that is reached, and is then done with the engine.
  const Marker* start(Engine& engine);

  /// If the kernel has not run, the device is taken to have all the quirks that it may.
  Quirks verdict();

  /// The device, as software if it has turned out to be that.
  Device corrected() const;

 private:
  targets::Order order_for(const Engine& engine) const;
  SharedCode generate(const Engine& engine, const targets::Order& order);
  void launch(Engine& engine);
  void release();

  Quirks possible_;
  const Device device_;
  const std::shared_ptr<const DiskCache> folder_;
  std::optional<Quirks> verdict_;

  std::shared_ptr<CompilerJob> job_;
  std::vector<std::uint32_t> findings_;  ///< One for each thread.
  std::unique_ptr<Program> program_;
  std::unique_ptr<Memory> memory_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Marker> end_;
};

}  // namespace kiln::runtime
