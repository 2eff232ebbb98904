// An order is all that decides a variant's code. It is plain data, so it can be hashed for a cache,
// or sent to a compiler that runs elsewhere, as a page's does.
#pragma once

#include <cstdint>
#include <string>

#include "image/kernel_image.hpp"
#include "passes/optimize/specialize.hpp"
#include "targets/common/kernel.hpp"
#include "targets/common/quirks.hpp"
#include "targets/common/variant_needs.hpp"

namespace kiln::targets {

struct Order {
  Kernel kernel;
  passes::Specialization specialization;
  std::string ir{};        ///< Empty for one of kiln's own checks, which the kernel's name tells.
  std::string builtins{};  ///< As in the kernel's table.
  Quirks sought{};         ///< By the probe.

  // The device, as its Engine describes it.
  std::string target{};  ///< The back end's Target, archived.
  Quirks quirks{};
  bool keeps_pointers = true;
  bool has_device_fences = true;
};

/// What an order comes to.
struct Product {
  std::string code;  ///< The back end's Code, archived.
  VariantNeeds needs{};
  std::string binary{};  ///< As Engine::load takes it.
};

/// A digest of the compiler's sources, which is the same on the desktop and in a page.
extern const char compiler_identity[];

/// Differs between any two orders, and between builds whose compilers differ.
std::string key_of(const Order& order);

/// With all that the kernel's image decides, and the rest as it is by default.
Order order_for(const KernelImage& image, bool checked);

}  // namespace kiln::targets
