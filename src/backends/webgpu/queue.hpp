#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "backends/webgpu/session.hpp"
#include "backends/webgpu/transfers.hpp"

namespace kiln::webgpu {

/// The downloads of all of a session's queues, which reach the host in the order they were given.
/// The session's lock guards it.
struct Deliveries {
  struct Entry {
    std::uint64_t marker;  ///< The number of the first after it.
    const runtime::Queue* queue;
    Download download;
  };

  std::list<Entry> entries;
  std::uint64_t markers = 0;
};

/// All of a session's queues feed the device's one, so their work runs in the order it was given.
std::unique_ptr<runtime::Queue> make_queue(Session& session, Deliveries& deliveries);

}  // namespace kiln::webgpu
