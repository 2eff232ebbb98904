// From a call's typed arguments to a plan, and from the plan's steps to launches.
#pragma once

#include <complex>
#include <concepts>
#include <optional>
#include <type_traits>
#include <variant>

#include "kiln/algorithms/detail/fourier/elements.hpp"
#include "kiln/algorithms/detail/fourier/plan.hpp"
#include "kiln/algorithms/detail/fourier/tile.hpp"
#include "kiln/algorithms/detail/sequences.hpp"

namespace kiln::detail::fourier {

template <class T>
struct Launcher {
  Job& job;

  void operator()(const TableStep& step) const { job.launch<fill_table<T>>(step.size, step); }
  void operator()(const MapStep& step) const { job.launch<map_element<T>>(step.extent, step); }
  void operator()(const SumStep& step) const { job.launch<sum_element<T>>(step.extent, step); }
  void operator()(const TileLaunch& tiles) const {
    job.launch<transform_tile<T>>(tiles.groups, tiles.step);
  }
};

template <class Spectrum>
concept ComplexNumber =
    std::same_as<Spectrum, std::complex<float>> || std::same_as<Spectrum, std::complex<double>>;

/// Tests and benchmarks may give a `tuning`, in place of the device's.
template <Direction direction, class In, class Out>
void transform(const Workspace& on, const In& in, const Out& out, FftAxes axes,
               const std::optional<Tuning>& tuning = {}) {
  constexpr bool is_forward = direction == Direction::forward;
  using Signal = ElementOf<std::conditional_t<is_forward, In, Out>>;
  using Spectrum = ElementOf<std::conditional_t<is_forward, Out, In>>;
  static_assert(!std::is_const_v<typename Out::element_type>, "an algorithm's output is const");
  static_assert(ComplexNumber<Spectrum>,
                "a spectrum's elements must be std::complex<float> or std::complex<double>");
  if constexpr (ComplexNumber<Spectrum>) {
    using T = typename Spectrum::value_type;
    static_assert(std::same_as<Signal, Spectrum> || std::same_as<Signal, T>,
                  "a signal's elements must be those of its spectrum, or their real type");
    Job::run(on, is_forward ? "fft" : "inverse_fft", [&](Job& job) {
      job.expect_usable(in, out);
      const Request request{direction, region_of(in), region_of(out), axes};
      const Tuning chosen = tuning ? *tuning : tuning_for(on.queue().device(), sizeof(T));
      for (const Step& step : plan(job, request, chosen)) std::visit(Launcher<T>{job}, step);
    });
  }
}

}  // namespace kiln::detail::fourier
