// kiln runs ordinary C++ functions as kernels on GPUs and CPUs. This is the core of its API.
// Algorithms, recordings, random numbers, the presenter and native handles have their own headers.
#pragma once

#include "kiln/accelerator.hpp"    // IWYU pragma: export
#include "kiln/buffer.hpp"         // IWYU pragma: export
#include "kiln/context.hpp"        // IWYU pragma: export
#include "kiln/device.hpp"         // IWYU pragma: export
#include "kiln/error.hpp"          // IWYU pragma: export
#include "kiln/event.hpp"          // IWYU pragma: export
#include "kiln/groups.hpp"         // IWYU pragma: export
#include "kiln/kernel.hpp"         // IWYU pragma: export
#include "kiln/loaded_kernel.hpp"  // IWYU pragma: export
#include "kiln/log.hpp"            // IWYU pragma: export
#include "kiln/mirror.hpp"         // IWYU pragma: export
#include "kiln/pinned_array.hpp"   // IWYU pragma: export
#include "kiln/queue.hpp"          // IWYU pragma: export
#include "kiln/requirements.hpp"   // IWYU pragma: export
#include "kiln/stream.hpp"         // IWYU pragma: export
#include "kiln/task.hpp"           // IWYU pragma: export
#include "kiln/version.hpp"        // IWYU pragma: export
