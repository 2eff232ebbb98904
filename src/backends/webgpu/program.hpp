#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/webgpu/session.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/webgpu/target.hpp"

namespace kiln::webgpu {

class LoadedShader final : public runtime::Program {
 public:
  /// Throws UnsupportedFeature if it has more buffers than the device can bind.
  LoadedShader(Session& session, shader::LaunchPlan plan, runtime::GroupShape step,
               const Target& target, const std::string& source);

  /// The session is locked.
  void dispatch(const runtime::Launch& launch) const;

 private:
  using Groups = std::array<std::uint32_t, 3>;

  std::vector<Binding> bindings() const;
  Handle bind(const runtime::Launch& launch, std::uint64_t scratch_bytes) const;
  void dispatch_in_slices(const runtime::Launch& launch, const Groups& groups) const;
  void dispatch(const runtime::Launch& launch, Handle bind_group,
                const shader::ShaderHeader& header, const Groups& groups) const;

  Session& session_;
  shader::LaunchPlan plan_;
  runtime::GroupShape step_;                    ///< Of the kernel's Tiling.
  std::shared_ptr<GpuBuffer> large_arguments_;  ///< Null if they fit in a uniform.
  std::shared_ptr<GpuBuffer> constants_;
  Object pipeline_;

  // Kept between launches only to spare the heap.
  mutable std::vector<std::byte> arguments_;
  mutable std::vector<std::uint64_t> sizes_;
  mutable std::vector<BoundRange> ranges_;
};

}  // namespace kiln::webgpu
