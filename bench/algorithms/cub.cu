#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <memory>
#include <stdexcept>

#include "cub.hpp"

namespace bench::cub {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Call>
Run with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return [call, bytes, scratch = std::shared_ptr<void>(memory, cudaFree)]() mutable {
    check(call(scratch.get(), bytes));
  };
}

}  // namespace

std::string version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
}

Run reduce(Stream stream, const int* in, int* sum, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceReduce::Sum(scratch, bytes, in, sum, count, stream);
  });
}

Run inclusive_scan(Stream stream, const int* in, int* out, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count, stream);
  });
}

Run inclusive_scan(Stream stream, const float* in, float* out, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count, stream);
  });
}

Run histogram(Stream stream, const int* in, int* bins, int bin_count, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceHistogram::HistogramEven(scratch, bytes, in, bins, bin_count + 1, 0,
                                                 bin_count, count, stream);
  });
}

Run sort(Stream stream, const std::uint32_t* in, std::uint32_t* out, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count, 0, 32, stream);
  });
}

Run sort_by_key(Stream stream, const float* keys, float* sorted_keys, const int* values,
                int* sorted_values, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values,
                                             sorted_values, count, 0, 32, stream);
  });
}

}  // namespace bench::cub
