#pragma once

#include "backends/webgl/log.hpp"
#include "backends/webgl/program.hpp"

namespace kiln::webgl {

/// Each thread has logged its fault and its prints as if it were alone. This puts them in the fault
/// record and the print buffer, as threads with atomics would have.
Job file_reports(Work& work, Log& log);

}  // namespace kiln::webgl
