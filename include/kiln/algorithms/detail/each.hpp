// Kernels that treat each element alone, and so have one form on every device.
#pragma once

#include <cstdint>

#include "kiln/algorithms/detail/sequences.hpp"
#include "kiln/kernel/atomic.hpp"

namespace kiln::detail {

template <class Out>
void fill_element(LongIndex1D index, Out out, const ElementOf<Out>& value) {
  out[index] = value;
}

template <class Out>
void fill_sequence(Job& job, const Out& out, const ElementOf<Out>& value) {
  job.launch<fill_element<Out>>(out.size(), out, value);
}

/// Scratch memory that is cleared.
template <class T>
View<T> zeroed_scratch(Job& job, std::int64_t count) {
  const View<T> elements = job.scratch<T>(count);
  fill_sequence(job, elements.template cast<std::uint32_t>(), 0);
  return elements;
}

template <class Out, class Function, class... In>
void transform_element(LongIndex1D index, Out out, const Function& function, In... in) {
  out[index] = static_cast<ElementOf<Out>>(function(in[index]...));
}

template <class Out, class Function, class... In>
void transform_sequences(Job& job, const Out& out, const Function& function, const In&... in) {
  job.launch<transform_element<Out, Function, In...>>(out.size(), out, function, in...);
}

template <class Source, class T>
void store_element(LongIndex1D index, const Source& source, View<T> out) {
  out[index] = source[index];
}

/// Reads a source once, into scratch memory.
template <class T, class Source>
View<const T> stored(Job& job, const Source& source) {
  const View<T> elements = job.scratch<T>(source.size());
  job.launch<store_element<Source, T>>(source.size(), source, elements);
  return elements;
}

inline bool is_below(std::int64_t index, std::int64_t count) {
  return as_unsigned(index) < as_unsigned(count);
}

/// Ends the thread with a KernelFault, unless the histogram has this bin.
[[gnu::always_inline]] inline void require_bin(std::int64_t bin, std::int64_t bins) {
  kiln_require(is_below(bin, bins), "an element falls in bin {0}, outside a histogram of {1} bins",
               bin, bins);
}

template <class Source>
void count_element(LongIndex1D index, const Source& source, View<std::uint32_t> counts) {
  const std::int64_t bin = source[index];
  require_bin(bin, counts.size());
  atomic::add(counts[bin], 1);
}

/// The histogram for where a group or a thread cannot keep bins of its own.
template <class Source>
void count_each(Job& job, const Source& source, View<std::uint32_t> counts) {
  job.launch<count_element<Source>>(source.size(), source, counts);
}

}  // namespace kiln::detail
