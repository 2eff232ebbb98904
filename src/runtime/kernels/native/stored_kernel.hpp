// A variant as the disk cache holds it.
#pragma once

#include <any>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/backend.hpp"
#include "runtime/kernels/variant_needs.hpp"

namespace kiln::runtime {

/// Refers to all that generating a variant leaves behind.
struct StoredKernel {
  /// As Engine::archive_plan.
  using PlanArchiver = std::function<void(Archive&, std::any&)>;

  KernelCode& code;
  std::string& source;
  VariantNeeds& needs;

  std::string write(const PlanArchiver& archive_plan) const;

  /// Throws MalformedInput, and then leaves any part changed.
  void read(std::string_view bytes, const PlanArchiver& archive_plan) const;
};

}  // namespace kiln::runtime
