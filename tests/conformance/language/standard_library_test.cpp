// The standard library, and the globals that programs have.
#include "conformance/language/cases/c_library_calls.hpp"
#include "conformance/language/cases/function_tables.hpp"
#include "conformance/language/cases/globals_with_initialisers.hpp"
#include "conformance/language/cases/only_looks_guilty.hpp"
#include "conformance/language/cases/std_array_span_accumulate.hpp"
#include "conformance/language/cases/std_complex_small_integers.hpp"
#include "conformance/language/cases/std_lower_bound_rotate.hpp"
#include "conformance/language/cases/std_optional_variant.hpp"
#include "conformance/language/cases/std_ranges_bitset.hpp"
#include "conformance/language/cases/std_tuple_pair_clamp.hpp"
#include "conformance/language/cases/strings_and_tables.hpp"
#include "conformance/language/same_as_host.hpp"

namespace {

using StandardLibrary = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(StandardLibrary);

KILN_CASE(StandardLibrary, c_library_calls)
KILN_CASE(StandardLibrary, function_tables)
KILN_CASE(StandardLibrary, globals_with_initialisers)
KILN_CASE(StandardLibrary, only_looks_guilty)
KILN_CASE(StandardLibrary, std_array_span_accumulate)
KILN_CASE_SLOW_IN_PAGES(StandardLibrary, std_complex_small_integers)
KILN_CASE(StandardLibrary, std_lower_bound_rotate)
KILN_CASE(StandardLibrary, std_optional_variant)
KILN_CASE(StandardLibrary, std_ranges_bitset)
KILN_CASE(StandardLibrary, std_tuple_pair_clamp)
KILN_CASE(StandardLibrary, strings_and_tables)

}  // namespace
