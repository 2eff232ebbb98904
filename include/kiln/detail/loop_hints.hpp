// Either comes before a loop. Other compilers, which never see a kernel launched, would warn.
#pragma once

#if defined(__clang__)
#define KILN_DETAIL_UNROLLED _Pragma("unroll")
#define KILN_DETAIL_ROLLED _Pragma("nounroll")
#else
#define KILN_DETAIL_UNROLLED
#define KILN_DETAIL_ROLLED
#endif
