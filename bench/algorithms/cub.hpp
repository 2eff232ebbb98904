// CUB's side of gpu.cpp. Each function sets its scratch memory aside, and returns what queues one
// run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

struct CUstream_st;

namespace bench::cub {

using Run = std::function<void()>;
using Stream = CUstream_st*;

std::string version();

Run reduce(Stream stream, const int* in, int* sum, int count);
Run inclusive_scan(Stream stream, const int* in, int* out, int count);
Run inclusive_scan(Stream stream, const float* in, float* out, int count);
Run histogram(Stream stream, const int* in, int* bins, int bin_count, int count);
Run sort(Stream stream, const std::uint32_t* in, std::uint32_t* out, int count);
Run sort_by_key(Stream stream, const float* keys, float* sorted_keys, const int* values,
                int* sorted_values, int count);

}  // namespace bench::cub
