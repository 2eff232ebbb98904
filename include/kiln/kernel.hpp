// All that a kernel's own code needs. A file that launches nothing compiles faster with this alone.
#pragma once

#include "kiln/kernel/atomic.hpp"         // IWYU pragma: export
#include "kiln/kernel/collectives.hpp"    // IWYU pragma: export
#include "kiln/kernel/grid.hpp"           // IWYU pragma: export
#include "kiln/kernel/group.hpp"          // IWYU pragma: export
#include "kiln/kernel/half.hpp"           // IWYU pragma: export
#include "kiln/kernel/index.hpp"          // IWYU pragma: export
#include "kiln/kernel/maths.hpp"          // IWYU pragma: export
#include "kiln/kernel/mirror_view.hpp"    // IWYU pragma: export
#include "kiln/kernel/shared_memory.hpp"  // IWYU pragma: export
#include "kiln/kernel/specialized.hpp"    // IWYU pragma: export
#include "kiln/kernel/strided_views.hpp"  // IWYU pragma: export
#include "kiln/kernel/view.hpp"           // IWYU pragma: export
#include "kiln/kernel/warp.hpp"           // IWYU pragma: export
