#pragma once

#include <memory>

#include "backends/webgpu/session.hpp"

namespace kiln::webgpu {

/// All of a session's queues feed the device's one, so their work runs in the order it was given.
std::unique_ptr<runtime::Queue> make_queue(Session& session);

}  // namespace kiln::webgpu
