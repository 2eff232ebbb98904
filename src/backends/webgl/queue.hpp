#pragma once

#include <memory>

#include "backends/webgl/session.hpp"

namespace kiln::webgl {

std::unique_ptr<runtime::Queue> make_queue(Session& session);

}  // namespace kiln::webgl
