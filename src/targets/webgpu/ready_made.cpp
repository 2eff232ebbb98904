#include "targets/webgpu/ready_made.hpp"

#include <optional>

#include "kiln/error.hpp"
#include "targets/checks/probe.hpp"
#include "targets/common/relative_names.hpp"
#include "targets/orders/carry_out.hpp"
#include "targets/webgpu/pipeline.hpp"
#include "targets/webgpu/portable.hpp"

namespace kiln::webgpu {
namespace {

using targets::Order;

/// Longer code would cost the download much of what the compiler does.
constexpr std::size_t most_source_bytes = 200'000;

/// One form of a kernel is then near enough to the other for zlib to see what they share.
std::string without_indentation(std::string_view source) {
  std::string flat;
  for (const char letter : source) {
    if (letter != ' ' || !flat.ends_with('\n')) flat += letter;
  }
  return flat;
}

/// Completes the order as the engine does.
std::optional<ReadyMade> carry_out(Order wanted, const Target& target) try {
  wanted.target = archived(target);
  wanted.keeps_pointers = wanted.has_device_fences = false;
  const std::optional<Order> order = portable_order(std::move(wanted));
  if (!order) return {};
  targets::Product product;
  Code code = targets::code_for<Target>(*order, product.needs);
  if (code.source.size() > most_source_bytes || product.needs.self_checks != 0 ||
      !product.needs.pointers.stored_in.empty()) {
    return {};
  }
  code.source = without_indentation(code.source);
  product.code = archived(code);
  return ReadyMade{key_of(*order), targets::with_relative_names(archived(product))};
} catch (const UnsupportedFeature&) {
  return {};  // Its launch will say so.
}

}  // namespace

std::vector<ReadyMade> ready_made_for(const KernelImage& image, int rank,
                                      const std::string& builtins) {
  Order order = targets::order_for(image, /*checked=*/false);
  order.kernel.rank = rank;
  order.kernel.is_watched = false;
  order.builtins = builtins;
  std::uint32_t buffers = 0;
  for (std::size_t view = 0; view < image.layout.views.size(); ++view) {
    order.specialization.views[view].buffer = buffers++;
  }
  std::vector<ReadyMade> all;
  for (const bool alters_fma : {false, true}) {
    order.quirks.alters_fma = alters_fma;
    if (auto code = carry_out(order, {})) all.push_back(std::move(*code));
  }
  return all;
}

std::vector<ReadyMade> ready_made_probes() {
  std::vector<ReadyMade> all;
  for (const bool has_f16 : {false, true}) {
    for (const std::uint32_t subgroup : {0, 4, 8, 16, 32, 64}) {
      const Target target{
          .subgroup_size = subgroup, .enables_subgroups = subgroup != 0, .has_f16 = has_f16};
      const Order order = targets::probe::order_for(quirks_in_browsers);
      if (auto code = carry_out(order, target)) all.push_back(std::move(*code));
    }
  }
  return all;
}

}  // namespace kiln::webgpu
