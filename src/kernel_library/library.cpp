// Source for what kernels call and the program has none for: an allocator, and the parts of the
// standard library that it keeps out of line. Unlike the builtins, it is for one platform's ABI,
// and kilnc takes it as it takes the program's own code. It is one file of bitcode, so the parts
// are headers.
#include "kernel_library/cache_sizes.hpp"
#include "kernel_library/heap.hpp"
#include "kernel_library/owner_counts.hpp"

#if defined(__GLIBCXX__)
#include "kernel_library/libstdcxx/hashing.hpp"
#include "kernel_library/libstdcxx/lists.hpp"
#include "kernel_library/libstdcxx/strings.hpp"
#include "kernel_library/libstdcxx/trees.hpp"
#include "kernel_library/libstdcxx/type_info.hpp"
#else
#include "kernel_library/libcxx.hpp"
#endif
