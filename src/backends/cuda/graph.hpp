#pragma once

#include <memory>

#include "backends/cuda/resources.hpp"

namespace kiln::cuda {

std::unique_ptr<runtime::Graph> make_graph(Reclaimer& reclaimer);

}  // namespace kiln::cuda
