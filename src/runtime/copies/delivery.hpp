#pragma once

#include "kiln/task.hpp"
#include "runtime/copies/transfer.hpp"

namespace kiln::runtime {

/// The task of a download into a range that may go as soon as the task has. So dropping it waits
/// for the download, as a std::future does. Where a page cannot wait, it cancels it.
Task<> deliver_async(Transfer::Started started);

}  // namespace kiln::runtime
