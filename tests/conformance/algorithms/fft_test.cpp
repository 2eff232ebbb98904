// Fourier transforms. A kernel of tiles is compiled for each length, so the sweeps run where that
// is free or quick, on `debug` and GPUs. Every device has one case of each kind of step.
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <kiln/fft.hpp>
#include <kiln/recording.hpp>
#include <limits>
#include <optional>
#include <variant>
#include <vector>

#include "conformance/algorithms/fft_properties.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

using detail::Form;
using detail::fourier::Tuning;
using ::testing::ElementsAre;
using Single = std::complex<float>;
using Double = std::complex<double>;
using enum Placement;

/// Each form, with tiles so small that short lines take several steps.
const std::array<Tuning, 4> small_tunings{
    {{.form = Form::passes, .largest_radix = 4},
     {.form = Form::chunks, .tile_bytes = 2048, .lines_across = 8, .fewest_across = 4, .lanes = 4},
     {.form = Form::tiles,
      .largest_radix = 16,
      .tile_bytes = 2048,
      .lines_across = 4,
      .fewest_across = 4,
      .large_tile_bytes = 4096,
      .fewest_in_large_tile = 2,
      .threads = 16,
      .most_threads = 32},
     {.form = Form::tiles,
      .largest_radix = 4,
      .tile_bytes = 512,
      .lines_across = 2,
      .fewest_across = 2,
      .threads = 4,
      .most_threads = 6}}};

/// A view of no memory, for calls that only plan.
template <class T>
View<T> unbacked(std::int64_t size) {
  return detail::ViewAccess::make<View<T>>({}, size);
}

class Fft : public OnEachBackend {
 protected:
  bool is_debug() const { return GetParam() == Backend::debug; }

  /// How many of a sweep's cases this device has the time to compile.
  int share_of(int cases) const {
    if (is_debug()) return cases;
    return is_short_run() ? cases / 25 : cases / 5;
  }

  /// The device's own tuning, or on `debug` one of several.
  std::optional<Tuning> some_tuning(Random& random) const {
    const std::size_t choice = random() % (small_tunings.size() + 1);
    if (!is_debug() || choice == small_tunings.size()) return std::nullopt;
    return small_tunings[choice];
  }

  static FftCase random_case(Random& random) {
    const auto placement = [&](int last) {
      return static_cast<Placement>(random.integer(0, last));
    };
    std::array<int, 3> extent{random.integer(1, 80), random.integer(1, 12), random.integer(1, 3)};
    std::ranges::shuffle(extent, random);
    return {{extent[0], extent[1], extent[2]},
            static_cast<FftAxes>(random.integer(0, 6)),
            placement(2),
            placement(3)};
  }
};
KILN_ON_EACH_BACKEND(Fft);

TEST_P(Fft, HasTheConventionsOfNumPy) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  auto signal = gpu.upload<Single>({1, 2, 3, 4});
  auto spectrum = gpu.allocate<Single>(4);
  fft(gpu, signal, spectrum);
  EXPECT_THAT(spectrum.download(), ElementsAre(10.0F, Single(-2, 2), -2.0F, Single(-2, -2)));
  inverse_fft(gpu, spectrum, spectrum);
  EXPECT_EQ(spectrum.download(), signal.download());

  // The first and last elements of a real signal's spectrum are real, whatever is given.
  auto real = gpu.allocate<float>(4);
  inverse_fft(gpu, gpu.upload<Single>({{10, 77}, {-2, 2}, {-2, 55}}), real);
  EXPECT_THAT(real.download(), ElementsAre(1, 2, 3, 4));
}

TEST_P(Fft, TransformsAPlane) {
  expect_fft<Single>(gpu, {{64, 34, 1}, FftAxes::xy, by_rows, in_place});
}

TEST_P(Fft, TransformsALongLine) { expect_fft<Single>(gpu, {{3 << 12, 1, 1}}); }

TEST_P(Fft, TransformsPrimeLengths) { expect_fft<Single>(gpu, {{37, 9, 1}}); }

TEST_P(Fft, TransformsRealRows) { expect_fft<float>(gpu, {{48, 5, 2}}); }

TEST_P(Fft, TransformsDoubles) {
  KILN_NEEDS(Feature::doubles);
  expect_fft<Double>(gpu, {{28, 3, 1}});
}

TEST_P(Fft, TransformsEachShortLength) {
  if (!is_debug()) GTEST_SKIP() << "each length is another kernel to compile";
  for (const Tuning& tuning : small_tunings) {
    for (int length = 1; length <= 70; ++length) {
      expect_fft<Single>(gpu, {{length, 3, 1}}, tuning);
      expect_fft<double>(gpu, {{length, 3, 1}}, tuning);
    }
  }
}

TEST_P(Fft, TransformsRandomShapesAndLayouts) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  Random random;
  for (int left = share_of(50); left > 0; --left) {
    expect_fft<Single>(gpu, random_case(random), some_tuning(random));
    expect_fft<float>(gpu, random_case(random), some_tuning(random));
    if (!gpu.supports(Feature::doubles)) continue;
    expect_fft<Double>(gpu, random_case(random), some_tuning(random));
    expect_fft<double>(gpu, random_case(random), some_tuning(random));
  }
}

TEST_P(Fft, SplitsLinesIntoManySteps) {
  if (!is_debug()) GTEST_SKIP() << "each length is another kernel to compile";
  for (const Tuning& tuning : small_tunings) {
    expect_fft<Single>(gpu, {{2, 2, 4096}, FftAxes::z, with_gaps, by_columns}, tuning);
    for (const int length : {4096, 2 * 3 * 5 * 7 * 11, 13 * 17 * 9, 31 * 23, 2 * 131}) {
      expect_fft<Single>(gpu, {{length, 2, 1}, FftAxes::x, by_rows, in_place}, tuning);
      expect_fft<Double>(gpu, {{2, length, 1}, FftAxes::y, by_rows, with_gaps}, tuning);
      expect_fft<float>(gpu, {{length, 1, 2}}, tuning);
    }
  }
}

TEST_P(Fft, KeepsItsBoundAtLargeSizes) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const FftCase prime{.extent = {65'537, 1, 1}, .spacing = 9001};
  expect_fft<Single>(gpu, prime);
  if (gpu.device().properties().kind != DeviceKind::gpu && is_short_run()) return;
  for (const FftCase& shape :
       {prime, FftCase{{1 << 18, 1, 1}}, FftCase{{4096, 20, 1}}, FftCase{{1000, 70, 1}},
        FftCase{{1009, 7, 1}}, FftCase{{31 * 24, 9, 1}}, FftCase{{18, 2048, 2}, FftAxes::all}}) {
    expect_fft<Single>(gpu, shape);
    expect_fft<float>(gpu, shape);
    if (gpu.supports(Feature::doubles)) expect_fft<Double>(gpu, shape);
  }
}

TEST_P(Fft, ReadsItsInputBeforeOverwritingIt) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const WideArray signal = random_signal<Single>(64);
  WideArray spectrum = signal;
  transform_along(spectrum, {64, 1, 1}, 0);
  auto buffer = gpu.allocate<Single>(66);
  const auto early = buffer.view().subview(0, 64);
  const auto late = buffer.view().subview(2, 64);
  gpu.copy(narrowed<Single>(signal), early);
  fft(gpu, early, late);
  EXPECT_LE(relative_error(gpu.download(late), spectrum), allowed_error<float>(64));
}

TEST_P(Fft, TransformsPaddedRealRowsInPlace) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  const WideArray signal = random_signal<float>(48 * 10);
  WideArray spectrum = signal;
  transform_along(spectrum, {48, 10, 1}, 0);
  auto buffer = gpu.allocate<Single>(Index2D{25, 10});
  const auto real = buffer.view().flat().cast<float>().as_2d({50, 10}).subview({0, 0}, {48, 10});
  gpu.copy(narrowed<float>(signal), real);
  fft(gpu, real, buffer, FftAxes::x);
  EXPECT_LE(relative_error(buffer.download(), cropped(spectrum, {48, 10, 1}, {25, 10, 1})),
            allowed_error<float>(48));
  inverse_fft(gpu, buffer, real, FftAxes::x);
  EXPECT_LE(relative_error(gpu.download(real), signal), 2 * allowed_error<float>(48));
}

TEST_P(Fft, KeepsTheLinesOfABatchApart) {
  KILN_SLOW_IN_SOFTWARE_IF(true);
  std::vector<float> rows(48 * 10, 1);
  rows[48 + 5] = std::numeric_limits<float>::quiet_NaN();
  auto spectra = gpu.allocate<Single>(Index2D{25, 10});
  fft(gpu, gpu.upload(rows, Index2D{48, 10}), spectra, FftAxes::x);
  const std::vector<Single> sums = gpu.download(spectra.view().column(0));
  for (int row = 0; row < 10; ++row) EXPECT_EQ(sums[row] == 48.0F, row != 1) << "row " << row;
}

TEST_P(Fft, RunsInARecordingWithTheCallersScratch) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page || GetParam() == Backend::opencl);
  auto data = gpu.allocate<Single>(Index2D{37, 9});
  const auto transform = [&](Workspace on) { fft(on, data, data, FftAxes::x); };
  auto scratch = gpu.allocate<std::byte>(scratch_bytes(gpu, transform));
  Recording<> recording = record(gpu, [&] { transform({gpu, scratch}); });
  for (const int spacing : {1, 2}) {
    WideArray expected = random_signal<Single>(data.size(), spacing);
    data.upload(narrowed<Single>(expected));
    recording.replay();
    transform_along(expected, {37, 9, 1}, 0);
    EXPECT_LE(relative_error(data.download(), expected), allowed_error<float>(37));
  }
  EXPECT_THAT([&] { transform({gpu, scratch.view().subview(1)}); },
              throws<InvalidArgument>("bytes of scratch"));
}

TEST_P(Fft, UsesTheSameScratchForEachAxis) {
  auto cube = gpu.allocate<Single>(Index3D{64, 64, 64});
  const auto in_steps = [&](Workspace on) {
    detail::fourier::transform<detail::fourier::Direction::forward>(
        on, cube.view(), cube.view(), FftAxes::all, small_tunings.back());
  };
  EXPECT_EQ(scratch_bytes(gpu, in_steps) / (cube.size() * std::int64_t{sizeof(Single)}), 1);
}

TEST_P(Fft, PlansTilesThatTheDeviceCanRun) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  using namespace detail::fourier;
  const DeviceProperties& device = gpu.device().properties();
  const auto check = [&]<class Element>(View2D<Element> table) {
    const Tuning tuning = detail::fourier::tuning_for(gpu.device(), sizeof(Element) / 2);
    const Request request{Direction::forward, detail::region_of(table), detail::region_of(table),
                          FftAxes::all};
    const auto rehearse = [&](detail::Job& job) {
      for (const Step& step : plan(job, request, tuning)) {
        const auto* tiles = std::get_if<TileLaunch>(&step);
        if (tiles == nullptr) continue;
        EXPECT_LE(tiles->groups.shared_bytes, device.shared_bytes_per_group) << table.extent().x;
        EXPECT_LE(tiles->groups.size.x, device.max_group_size) << table.extent().x;
      }
    };
    EXPECT_GE(scratch_bytes(gpu, [&](Workspace on) { detail::Job::run(on, "fft", rehearse); }), 0);
  };
  for (int side = 2; side <= 1 << 14; side += 1 + side / 1024) {
    check(unbacked<Single>(std::int64_t{side} * side).as_2d({side, side}));
    check(unbacked<Double>(std::int64_t{side} * side).as_2d({side, side}));
  }
}

TEST_P(Fft, DoesNothingWithNoElements) {
  auto none = gpu.allocate<Single>(Index2D{8, 0});
  EXPECT_EQ(scratch_bytes(gpu, [&](Workspace on) { fft(on, none, none); }), 0);
  fft(gpu, none, none);
  inverse_fft(gpu, View<Single>(), View<float>());
  gpu.synchronize();
}

TEST_P(Fft, RefusesViewsThatDoNotFit) {
  auto line = gpu.allocate<Single>(12);
  auto real = gpu.allocate<float>(12);
  const auto table = line.view().as_2d({4, 3});
  const auto refusal = [](const char* message) { return throws<InvalidArgument>(message); };
  EXPECT_THAT([&] { fft(gpu, line, line.view().subview(1)); },
              refusal("cannot run fft: the sizes differ along x: 12 for the input, and 11 for"));
  EXPECT_THAT([&] { fft(gpu, table, table.subview({0, 0}, {4, 2}), FftAxes::x); },
              refusal("differ along y"));
  EXPECT_THAT([&] { fft(gpu, real, line); }, refusal("n = 12 real numbers"));
  EXPECT_THAT([&] { inverse_fft(gpu, line.view().subview(0, 6), real); },
              refusal("cannot run inverse_fft: the spectrum of n = 12"));
  EXPECT_THAT([&] { fft(gpu, real.view().subview(0, 0), line.view().subview(0, 1)); },
              refusal("no real numbers"));
  EXPECT_THAT([&] { fft(gpu, table, line); }, refusal("rank is 2, and the output's is 1"));
  EXPECT_THAT([&] { fft(gpu, table, table, FftAxes::xz); }, refusal("views of rank 2"));
  EXPECT_THAT([&] { fft({gpu, line.view().cast<std::byte>()}, line, line); },
              refusal("the scratch overlaps"));
}

TEST_P(Fft, RefusesLinesThatAreTooLong) {
  const auto scratch_for = [&](std::int64_t length) {
    const auto line = unbacked<Single>(length);
    return scratch_bytes(gpu, [&](Workspace on) { fft(on, line, line); });
  };
  EXPECT_GE(scratch_for(1 << 30), std::int64_t{sizeof(Single)} << 30);
  EXPECT_GT(scratch_for(805'306'367), 0);
  EXPECT_THAT([&] { scratch_for((1 << 30) + 2); }, throws<InvalidArgument>("the longest"));
  EXPECT_THAT([&] { scratch_for(805'306'369); }, throws<InvalidArgument>("smaller factors"));
}

}  // namespace
}  // namespace kiln::testing
