// Uses kiln and launches nothing, so any compiler builds it, with no kilnc.
#include <kiln/kiln.hpp>

int first_of(kiln::Accelerator& gpu) { return gpu.upload({1, 2}).download().front(); }
