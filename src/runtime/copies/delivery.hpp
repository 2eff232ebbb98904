#pragma once

#include "kiln/task.hpp"
#include "runtime/copies/transfer.hpp"

namespace kiln::runtime {

/// The task of a download. The caller may free the range once the task is destroyed, so destroying
/// it waits for the download, as a std::future does. Where a page cannot wait, the download is
/// cancelled.
Task<> deliver_async(Transfer::Started started);

}  // namespace kiln::runtime
