// Recursion, indirect calls, the heap and thread_local, as host code has them.
#include "conformance/language/cases/class_hierarchies.hpp"
#include "conformance/language/cases/recursion_mutual.hpp"
#include "conformance/language/cases/run_time_sizes.hpp"
#include "conformance/language/cases/std_maps_and_lists.hpp"
#include "conformance/language/cases/std_random_engines.hpp"
#include "conformance/language/cases/std_shared_pointers.hpp"
#include "conformance/language/cases/std_sort_with_comparator.hpp"
#include "conformance/language/cases/std_strings_and_hashes.hpp"
#include "conformance/language/same_as_host.hpp"

namespace {

using Objects = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(Objects);

KILN_CASE(Objects, class_hierarchies)
KILN_CASE(Objects, recursion_mutual)
KILN_CASE(Objects, run_time_sizes)
KILN_CASE(Objects, std_maps_and_lists)
KILN_CASE(Objects, std_random_engines)
KILN_CASE(Objects, std_shared_pointers)
KILN_CASE(Objects, std_sort_with_comparator)
KILN_CASE(Objects, std_strings_and_hashes)

}  // namespace
