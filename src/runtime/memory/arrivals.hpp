// Copies from another accelerator that have been queued, and that the host has yet to hand to the
// target's queue. No device can wait for another's driver, so the host must finish them before it
// queues any later work on the target.
#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/open_engine.hpp"

namespace kiln::runtime {

/// One such copy. Any thread may use it.
class Arrival {
 public:
  virtual ~Arrival() = default;

  /// Does what it can now. Gives the marker that it needs next, or null if the target has it all.
  virtual std::shared_ptr<const Marker> advance() = 0;
};

void add_arrival(const OpenEngine& device, const Memory& target, std::shared_ptr<Arrival> arrival);
/// For a buffer that is freed.
void drop_arrivals(const Memory* target);

/// As Arrival::advance, for all into `target`, in their order.
std::shared_ptr<const Marker> advance_arrivals(const Memory* target);

/// Each blocks if need be, and throws CannotBlock where it may not.
void finish_arrivals(const Memory* target);
void finish_arrivals(const OpenEngine& device);

}  // namespace kiln::runtime
