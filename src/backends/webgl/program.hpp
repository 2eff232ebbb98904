#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/webgl/session.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

/// A kernel's shaders. Launches that have yet to run share it with its Program.
class Kernel {
 public:
  /// These all need a Session::Use.
  Kernel(Session& its_session, Plan its_plan, const std::string& source);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// The one that its source is for.
  Shader& first() { return gathering_ ? *gathering_ : *scattering_; }
  Shader& gathering() { return *gathering_; }
  /// Compiled when it is first needed, if the kernel can gather.
  Shader& scattering();
  const Texture* constants() const { return constants_.get(); }

  Session& session;
  const Plan plan;

 private:
  std::unique_ptr<Shader> gathering_;
  std::unique_ptr<Shader> scattering_;
  std::unique_ptr<Texture> constants_;
};

struct LoadedKernel final : runtime::Program {
  explicit LoadedKernel(std::shared_ptr<Kernel> its_kernel) : kernel(std::move(its_kernel)) {}

  std::shared_ptr<Kernel> kernel;
};

/// All that a launch needs, for as long as it takes.
struct Work {
  /// Throws UnsupportedFeature if the device cannot run it.
  explicit Work(const runtime::Launch& launch);

  /// Makes the shader ready to draw, but for texture unit 0.
  void use(Shader& shader);

  std::shared_ptr<Kernel> kernel;
  runtime::Extent threads;
  std::vector<std::shared_ptr<TextureBlock>> buffers;  ///< Null for those of empty views.
  std::vector<std::uint32_t> arguments;
  std::uint64_t fault_record_offset = 0;

 private:
  Canvas::Scratch large_arguments_;
};

}  // namespace kiln::webgl
