#include "runtime/stream.hpp"

#include <cstring>
#include <exception>
#include <utility>

#include "image/launch_abi.hpp"
#include "kiln/error.hpp"
#include "runtime/fault.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

Stream::Stream(std::shared_ptr<OpenDevice> device)
    : device_(std::move(device)), queue_(device_->engine->create_queue()) {}

Stream::~Stream() {
  try {
    wait();
  } catch (const std::exception& error) {
    device_->log->write(LogTopic::launch,
                        format("nothing waited for this error: {}", error.what()));
  }
}

void Stream::launch(Variant& variant, const Extent& extent, std::span<std::byte> arguments) {
  const Program& program = device_->kernels.program(variant);
  const bool can_trap = !variant.sites.empty();

  const std::lock_guard lock(mutex_);
  const LaunchHeader header{extent, {}, can_trap ? fault_record_address() : 0, variant.number, 0};
  const std::uint32_t offset = header_offset(variant.kernel.image.layout.size);
  std::memcpy(&arguments[offset], &header, sizeof header);
  may_have_trapped_ |= can_trap;
  queue_->launch({program, extent, variant.group, arguments, offset, variant.over_groups,
                  variant.dynamic_shared_bytes});
}

std::uint64_t Stream::fault_record_address() {
  if (!fault_record_) {
    auto memory = device_->engine->allocate(sizeof(FaultRecord));
    queue_->zero(*memory, 0, sizeof(FaultRecord));
    fault_record_ = std::move(memory);
  }
  return fault_record_->address();
}

void Stream::wait() {
  FaultRecord fault{};
  if (std::exchange(may_have_trapped_, false)) {
    queue_->read(reinterpret_cast<std::byte*>(&fault), *fault_record_, 0, {sizeof fault});
  }
  queue_->wait();
  if (const auto message = queue_->take_fault()) throw KernelFault(*message);
  if (fault.site_plus_one == 0) return;

  queue_->zero(*fault_record_, 0, sizeof fault);
  const Variant& variant = device_->kernels.numbered(fault.kernel);
  const std::string cause =
      describe_site(variant.sites.at(fault.site_plus_one - 1), fault.operands);
  throw KernelFault(describe_fault(variant.kernel.image.name, fault.thread, variant.rank, cause));
}

}  // namespace kiln::runtime
