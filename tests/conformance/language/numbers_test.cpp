// Integers and floats of every width.
#include "conformance/language/cases/bit_cast_memcpy_punning.hpp"
#include "conformance/language/cases/bit_fields_mixed_width.hpp"
#include "conformance/language/cases/exact_f64_add.hpp"
#include "conformance/language/cases/exact_f64_convert.hpp"
#include "conformance/language/cases/exact_f64_mul.hpp"
#include "conformance/language/cases/float_int_conversions.hpp"
#include "conformance/language/cases/float_nan_inf_classify.hpp"
#include "conformance/language/cases/hash_murmur_fnv_pcg.hpp"
#include "conformance/language/cases/int128_arithmetic.hpp"
#include "conformance/language/cases/int64_mul_carry.hpp"
#include "conformance/language/cases/int64_shift_rotate.hpp"
#include "conformance/language/cases/loop_closed_form_sums.hpp"
#include "conformance/language/cases/narrow_int_arithmetic.hpp"
#include "conformance/language/cases/odd_width_integers.hpp"
#include "conformance/language/cases/overflow_and_bit_builtins.hpp"
#include "conformance/language/cases/popcount_clz_ctz.hpp"
#include "conformance/language/cases/signed_div_rem_shift.hpp"
#include "conformance/language/cases/vector_extensions.hpp"
#include "conformance/language/same_as_host.hpp"

namespace {

using Numbers = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(Numbers);

KILN_CASE(Numbers, bit_cast_memcpy_punning)
KILN_CASE(Numbers, bit_fields_mixed_width)
KILN_CASE(Numbers, exact_f64_add)
KILN_CASE(Numbers, exact_f64_convert)
KILN_CASE(Numbers, exact_f64_mul)
KILN_CASE(Numbers, float_int_conversions)
KILN_CASE(Numbers, float_nan_inf_classify)
KILN_CASE(Numbers, hash_murmur_fnv_pcg)
KILN_CASE(Numbers, int128_arithmetic)
KILN_CASE(Numbers, int64_mul_carry)
KILN_CASE(Numbers, int64_shift_rotate)
KILN_CASE(Numbers, loop_closed_form_sums)
KILN_CASE(Numbers, narrow_int_arithmetic)
KILN_CASE(Numbers, odd_width_integers)
KILN_CASE(Numbers, overflow_and_bit_builtins)
KILN_CASE(Numbers, popcount_clz_ctz)
KILN_CASE(Numbers, signed_div_rem_shift)
KILN_CASE(Numbers, vector_extensions)

}  // namespace
