// Algorithms that treat each element alone.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/algorithms/detail/each.hpp"

namespace kiln {
namespace detail {

/// `first + index * step`. The product is a statement of its own, so that no device fuses it.
template <class T>
T stepped(const T& first, const T& step, std::int64_t index) {
  if constexpr (std::is_enum_v<T>) {
    using Number = std::underlying_type_t<T>;
    return static_cast<T>(stepped(static_cast<Number>(first), static_cast<Number>(step), index));
  } else if constexpr (std::is_arithmetic_v<T>) {
    const T distance = Combine<T, std::multiplies<>>{}(static_cast<T>(index), step);
    return Combine<T, std::plus<>>{}(first, distance);
  } else if constexpr (requires { index * step; }) {
    const auto distance = index * step;
    return static_cast<T>(first + distance);
  } else if constexpr (requires { step * index; }) {
    const auto distance = step * index;
    return static_cast<T>(first + distance);
  } else {
    const auto distance = static_cast<T>(index) * step;
    return static_cast<T>(first + distance);
  }
}

template <class Out, class T = ElementOf<Out>>
void sequence_element(LongIndex1D index, Out out, const T& first, const T& step) {
  out[index] = stepped(first, step, index);
}

template <class In, class Indices, class Out>
void gather_element(LongIndex1D index, In in, Indices indices, Out out) {
  const auto from = static_cast<std::int64_t>(indices[index]);
  kiln_require(is_below(from, in.size()), "index {0} is outside an input of {1} elements", from,
               in.size());
  out[index] = static_cast<ElementOf<Out>>(in[from]);
}

template <class In, class Indices, class Out>
void scatter_element(LongIndex1D index, In in, Indices indices, Out out) {
  const auto to = static_cast<std::int64_t>(indices[index]);
  kiln_require(is_below(to, out.size()), "index {0} is outside an output of {1} elements", to,
               out.size());
  out[to] = static_cast<ElementOf<Out>>(in[index]);
}

template <class In, class Indices, class Out>
void launch_gather(Job& job, const In& in, const Indices& indices, const Out& out) {
  job.launch<gather_element<In, Indices, Out>>(indices.size(), in, indices, out);
}

template <class In, class Indices, class Out>
void launch_scatter(Job& job, const In& in, const Indices& indices, const Out& out) {
  job.launch<scatter_element<In, Indices, Out>>(indices.size(), in, indices, out);
}

template <class Function, class... In>
void transform_views(const Workspace& on, const auto& out, const Function& function,
                     const In&... in) {
  check_callable<Function, ElementOf<In>...>();
  Job::run(on, "transform", [&](Job& job) {
    job.expect_usable(in..., out);
    (job.expect_alike("input", in, "output", out), ...);
    transform_sequences(job, for_writing(out), function, read_in_step_with(job, in, out)...);
  });
}

}  // namespace detail

/// Sets each element to `value`.
template <detail::OnDevice Out>
void fill(Workspace on, Out&& out, const detail::ElementOf<Out>& value) {
  const auto to = detail::view_of(out);
  detail::Job::run(on, "fill", [&](detail::Job& job) {
    job.expect_usable(to);
    detail::fill_sequence(job, detail::for_writing(to), value);
  });
}

/// Sets element i to `first + i * step`. Integers wrap around.
template <detail::OnDevice Out>
void sequence(Workspace on, Out&& out,
              const detail::ElementOf<Out>& first = detail::ElementOf<Out>(0),
              const detail::ElementOf<Out>& step = detail::ElementOf<Out>(1)) {
  const auto to = detail::view_of(out);
  detail::Job::run(on, "sequence", [&](detail::Job& job) {
    job.expect_usable(to);
    auto elements = detail::for_writing(to);
    job.launch<detail::sequence_element<decltype(elements)>>(to.size(), elements, first, step);
  });
}

/// Sets `out[i]` to `function(in[i])`.
void transform(Workspace on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
               auto function) {
  detail::transform_views(on, detail::view_of(out), function, detail::view_of(in));
}

/// Sets `out[i]` to `function(left[i], right[i])`.
void transform(Workspace on, const detail::OnDevice auto& left, const detail::OnDevice auto& right,
               detail::OnDevice auto&& out, auto function) {
  detail::transform_views(on, detail::view_of(out), function, detail::view_of(left),
                          detail::view_of(right));
}

/// Sets `out[i]` to `in[indices[i]]`. An index outside `in` is a KernelFault.
template <detail::OnDevice Indices>
void gather(Workspace on, const detail::OnDevice auto& in, const Indices& indices,
            detail::OnDevice auto&& out) {
  static_assert(std::integral<detail::ElementOf<Indices>>, "indices must be integers");
  const auto from = detail::view_of(in);
  const auto places = detail::view_of(indices);
  const auto to = detail::view_of(out);
  detail::Job::run(on, "gather", [&](detail::Job& job) {
    job.expect_usable(from, places, to);
    job.expect_alike("indices", places, "output", to);
    detail::launch_gather(job, detail::read_before(job, from, to),
                          detail::read_in_step_with(job, places, to), detail::for_writing(to));
  });
}

/// Sets `out[indices[i]]` to `in[i]`. An index outside `out` is a KernelFault. Where one repeats,
/// each byte comes from any of its elements.
template <detail::OnDevice Indices>
void scatter(Workspace on, const detail::OnDevice auto& in, const Indices& indices,
             detail::OnDevice auto&& out) {
  static_assert(std::integral<detail::ElementOf<Indices>>, "indices must be integers");
  const auto from = detail::view_of(in);
  const auto places = detail::view_of(indices);
  const auto to = detail::view_of(out);
  detail::Job::run(on, "scatter", [&](detail::Job& job) {
    job.expect_usable(from, places, to);
    job.expect_alike("input", from, "indices", places);
    detail::launch_scatter(job, detail::read_before(job, from, to),
                           detail::read_before(job, places, to), detail::for_writing(to));
  });
}

}  // namespace kiln
