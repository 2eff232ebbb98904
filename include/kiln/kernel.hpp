// All that a kernel's own code needs. A file that launches nothing compiles faster with this alone.
#pragma once

#include "kiln/kernel/index.hpp"          // IWYU pragma: export
#include "kiln/kernel/specialized.hpp"    // IWYU pragma: export
#include "kiln/kernel/strided_views.hpp"  // IWYU pragma: export
#include "kiln/kernel/view.hpp"           // IWYU pragma: export
