#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "../algorithms/cub_scratch.cuh"
#include "peers.hpp"

namespace bench::peers {
namespace {

using bench::cub::with_scratch;

struct IsChosen {
  int limit;
  __device__ bool operator()(int value) const { return value < limit; }
};

struct ProductAt {
  const float *left, *right;
  __device__ float operator()(int index) const { return left[index] * right[index]; }
};

}  // namespace

Run dot(Stream stream, const float* left, const float* right, float* sum, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator(0), sum,
                                                count, cuda::std::plus{}, ProductAt{left, right},
                                                0.0F, stream);
  });
}

Run max_element(Stream stream, const float* in, std::int64_t* place, int count) {
  const auto value = bench::cub::device_memory(sizeof(float));
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceReduce::ArgMax(scratch, bytes, in, static_cast<float*>(value.get()), place,
                                       count, stream);
  });
}

Run copy_if(Stream stream, const int* in, int* out, std::int64_t* kept, int count, int limit) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceSelect::If(scratch, bytes, in, out, kept, count, IsChosen{limit}, stream);
  });
}

Run unique(Stream stream, const int* in, int* out, std::int64_t* kept, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceSelect::Unique(scratch, bytes, in, out, kept, count, stream);
  });
}

Run partition(Stream stream, const int* in, int* out, std::int64_t* kept, int count, int limit) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DevicePartition::If(scratch, bytes, in, out, kept, count, IsChosen{limit},
                                      stream);
  });
}

Run reduce_by_key(Stream stream, const int* keys, const float* values, int* keys_out, float* sums,
                  std::int64_t* runs, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, keys_out, values, sums, runs,
                                            cuda::std::plus{}, count, stream);
  });
}

Run run_lengths(Stream stream, const int* in, int* out, int* lengths, std::int64_t* runs,
                int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceRunLengthEncode::Encode(scratch, bytes, in, out, lengths, runs, count,
                                                stream);
  });
}

Run scan_by_key(Stream stream, const int* keys, const float* values, float* out, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys, values, out, count,
                                                cuda::std::equal_to{}, stream);
  });
}

Run reduce_segments(Stream stream, const float* values, const int* offsets, float* sums,
                    int segments) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceSegmentedReduce::Sum(scratch, bytes, values, sums, segments, offsets,
                                             offsets + 1, stream);
  });
}

}  // namespace bench::peers
