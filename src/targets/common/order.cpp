#include "targets/common/order.hpp"

#include "support/archive.hpp"
#include "support/digest.hpp"
#include "targets/common/specialization.hpp"

namespace kiln::targets {

std::string key_of(const Order& order) { return digest(compiler_identity + archived(order)); }

Order order_for(const KernelImage& image, bool checked) {
  return {.kernel = {.name = image.name,
                     .header_offset = image.layout.header_offset(),
                     .divisor_room = image.layout.divisor_room(),
                     .has_host_addresses = image.layout.has_host_addresses()},
          .specialization = general_specialization(image.layout),
          .ir = checked ? image.checked_ir : image.ir};
}

}  // namespace kiln::targets
