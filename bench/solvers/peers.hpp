// NVIDIA's side of main.cpp. Each function sets its scratch memory aside, and returns what queues
// one run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

struct CUstream_st;

namespace bench::peers {

using Run = std::function<void()>;
using Stream = CUstream_st*;

std::string versions();

Run dot(Stream stream, const float* left, const float* right, float* sum, int count);
Run max_element(Stream stream, const float* in, std::int64_t* place, int count);
/// These keep what is below `limit`.
Run copy_if(Stream stream, const int* in, int* out, std::int64_t* kept, int count, int limit);
Run unique(Stream stream, const int* in, int* out, std::int64_t* kept, int count);
/// The others go to the end of `out`, in reverse.
Run partition(Stream stream, const int* in, int* out, std::int64_t* kept, int count, int limit);
Run reduce_by_key(Stream stream, const int* keys, const float* values, int* keys_out, float* sums,
                  std::int64_t* runs, int count);
Run run_lengths(Stream stream, const int* in, int* out, int* lengths, std::int64_t* runs,
                int count);
Run scan_by_key(Stream stream, const int* keys, const float* values, float* out, int count);
Run reduce_segments(Stream stream, const float* values, const int* offsets, float* sums,
                    int segments);

template <class T>
struct Csr {
  int rows, columns, count;
  const int* offsets;
  const int* indices;
  const T* values;
};

/// `in` and `out` are by rows, with `width` columns. `algorithm` counts from 1.
template <class T>
Run multiply(Stream stream, const Csr<T>& matrix, const T* in, T* out, int width, int algorithm);

/// `numbers` has the squared residual first, and room for four more.
template <class T>
Run conjugate_gradients(Stream stream, const Csr<T>& matrix, T* x, T* r, T* p, T* q, T* numbers);

}  // namespace bench::peers
