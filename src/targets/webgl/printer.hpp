#pragma once

#include <string>

#include "targets/common/kernel.hpp"
#include "targets/webgl/events.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

enum class Form : std::uint8_t { gather, scatter };

/// A kernel after all of the pipeline's lowering, and what is known of it.
struct PrintedKernel {
  const ir::Module& module;
  const targets::Kernel& kernel;
  const shader::MemoryLayout& layout;
  const Events& events;
  const Plan& plan;
  const Target& target;
  Form form;
};

std::string print_glsl(const PrintedKernel& printed);

}  // namespace kiln::webgl
