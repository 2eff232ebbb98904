// A kernel in the disk cache, past the digest that would stop any damage before it is parsed. It
// has WebGL's plan, which holds WebGPU's too.
#pragma once

#include "runtime/kernels/native/stored_kernel.hpp"
#include "support/archive.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::testing {

struct CacheEntry {
  static CacheEntry read(std::string_view bytes) {
    CacheEntry entry;
    entry.stored().read(bytes, archive_plan);
    return entry;
  }

  static std::string write(CacheEntry entry) { return entry.stored().write(archive_plan); }

  static void archive_plan(Archive& archive, std::any& plan) { archive.as<webgl::Plan>(plan); }
  runtime::StoredKernel stored() { return {code, source, needs}; }

  runtime::KernelCode code;
  std::string source{};
  runtime::VariantNeeds needs{};
};

}  // namespace kiln::testing
