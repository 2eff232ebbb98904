#pragma once

#include "problem.hpp"

struct CUstream_st;

namespace bench {

int cufft_version();
Run plan_with_cufft(const Problem& problem, CUstream_st* stream, void* in, void* out);

}  // namespace bench
