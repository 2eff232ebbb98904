#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cub_ordering.hpp"
#include "cub_scratch.cuh"

namespace bench::cub {
namespace {

template <class Key>
Run sort_each_segment(Stream stream, Pairs<Key> in, Pairs<Key> out, const int* offsets,
                      int segments) {
  using Sort = ::cub::DeviceSegmentedSort;
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return in.values == nullptr
               ? Sort::StableSortKeys(scratch, bytes, in.keys, out.keys, in.count, segments,
                                      offsets, offsets + 1, stream)
               : Sort::StableSortPairs(scratch, bytes, in.keys, out.keys, in.values, out.values,
                                       in.count, segments, offsets, offsets + 1, stream);
  });
}

}  // namespace

Run merge_sort(Stream stream, Words data) {
  using Sort = ::cub::DeviceMergeSort;
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return data.values == nullptr
               ? Sort::StableSortKeys(scratch, bytes, data.keys, data.count, Before{}, stream)
               : Sort::StableSortPairs(scratch, bytes, data.keys, data.values, data.count, Before{},
                                       stream);
  });
}

Run merge_sort(Stream stream, Record* keys, int count) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return ::cub::DeviceMergeSort::StableSortKeys(scratch, bytes, keys, count, Before{}, stream);
  });
}

Run merge(Stream stream, Words left, Words right, Words out) {
  using Merge = ::cub::DeviceMerge;
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return out.values == nullptr
               ? Merge::MergeKeys(scratch, bytes, left.keys, left.count, right.keys, right.count,
                                  out.keys, Before{}, stream)
               : Merge::MergePairs(scratch, bytes, left.keys, left.values, left.count, right.keys,
                                   right.values, right.count, out.keys, out.values, Before{},
                                   stream);
  });
}

Run lower_bound(Stream stream, Words sorted, Words keys_and_places) {
  return [=] {
    const std::uint32_t* keys = keys_and_places.keys;
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream), sorted.keys,
                        sorted.keys + sorted.count, keys, keys + keys_and_places.count,
                        keys_and_places.values, Before{});
  };
}

Run sort_segments(Stream stream, Words in, Words out, const int* offsets, int segments) {
  return sort_each_segment(stream, in, out, offsets, segments);
}

Run sort_segments(Stream stream, Pairs<float> in, Pairs<float> out, const int* offsets,
                  int segments) {
  return sort_each_segment(stream, in, out, offsets, segments);
}

}  // namespace bench::cub
