#include <cstdint>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

void triple(Index1D i, View<float> values) { values[i] *= 3; }
void halve(Index1D i, View<double> values) { values[i] /= 2; }
void count(Index1D /*i*/, View<std::int64_t> total) { total[1] = atomic::add(total[0], 1); }

/// Its first parameter looks like an index, and is none.
void rotate(int by, View<int> values) {
  auto tile = shared_array<int, 64>();
  const int own = group::index().x;
  tile[own] = values[own];
  group::barrier();
  values[own] = warp::shuffle_xor(tile[(own + by) % 64], 1);
}

TEST(Requirements, ComeFromAKernelsCode) {
  EXPECT_EQ(Requirements::of<triple>(), Requirements{});
  EXPECT_THAT(Requirements::of<halve>().features, ElementsAre(Feature::doubles));
  EXPECT_THAT(Requirements::of<count>().features,
              ElementsAre(Feature::atomics, Feature::atomics_64));
  EXPECT_EQ(Requirements::of<rotate>(),
            (Requirements{.features = {Feature::shared_memory, Feature::barriers, Feature::warps},
                          .shared_bytes = 256}));
  const auto lambda = [](Index2D cell, View<int> total) { atomic::max(total[0], cell.y); };
  EXPECT_THAT(Requirements::of(lambda).features, ElementsAre(Feature::atomic_reductions));
}

TEST(Requirements, JoinToTheGreaterOfEach) {
  const Requirements a{{Feature::doubles, Feature::warps}, 10, 64, 1};
  const Requirements b{{Feature::warps, Feature::barriers}, 5, 128, 2};
  EXPECT_EQ(a | b,
            (Requirements{{Feature::barriers, Feature::warps, Feature::doubles}, 10, 128, 2}));
}

TEST(Requirements, AreMetUpToEachLimit) {
  const Device device(Backend::opencl, 0,
                      {.name = "small",
                       .memory_bytes = 1000,
                       .max_group_size = 64,
                       .shared_bytes_per_group = 100,
                       .missing_features = {Feature::doubles}});
  EXPECT_TRUE((Requirements{{Feature::warps}, 1000, 64, 100}.met_by(device)));
  EXPECT_FALSE(Requirements{.features = {Feature::doubles}}.met_by(device));
  EXPECT_FALSE(Requirements{.memory_bytes = 1001}.met_by(device));
  EXPECT_FALSE(Requirements{.group_size = 65}.met_by(device));
  EXPECT_FALSE(Requirements{.shared_bytes = 101}.met_by(device));
}

TEST(Requirements, ChooseAmongTheDevices) {
  const Context context;
  const Requirements needs = Requirements::of<rotate>();
  EXPECT_EQ(context.devices(Requirements{}), context.devices());
  EXPECT_TRUE(needs.met_by(context.create_accelerator(needs).device()));

  const Requirements impossible{.group_size = 1 << 30};
  EXPECT_THAT(context.devices(impossible), IsEmpty());
  EXPECT_THAT([&] { return context.create_accelerator(impossible); },
              throws<UnsupportedFeature>("requirements", "1073741824 threads in a group"));
}

TEST(Requirements, NeverOverrideTheChosenBackend) {
  const Context context({.backend = fallback_backend});
  const Requirements needs = Requirements::of<halve>();
  EXPECT_EQ(context.create_accelerator(needs).backend(), fallback_backend);
  const std::string chosen(name(fallback_backend));
  EXPECT_THAT(
      [&] { return context.create_accelerator(needs, {.without_features = {Feature::doubles}}); },
      throws<UnsupportedFeature>("the " + chosen + " back end was chosen",
                                 chosen + ":0 lacks doubles"));
}

using Features = OnEachBackend;
KILN_ON_EACH_BACKEND(Features);

TEST_P(Features, AMissingOneIsRefusedBeforeAnythingRuns) {
  // The context is gone by the time of the error that lists its devices.
  Accelerator lesser =
      Context().create_accelerator(GetParam(), {.without_features = {Feature::doubles}});
  EXPECT_FALSE(lesser.supports(Feature::doubles));
  EXPECT_EQ(lesser.supports(Feature::barriers), gpu.supports(Feature::barriers));

  const Backend other = GetParam() != fallback_backend ? fallback_backend
                        : in_page                      ? Backend::webgpu
                                                       : Backend::cpu;
  auto doubles = lesser.upload({8.0});
  EXPECT_THAT([&] { lesser.launch<halve>(1, doubles); },
              throws<UnsupportedFeature>("halve", "lacks doubles", "These devices would do",
                                         std::string(name(other)) + ":0"));
  EXPECT_THAT(doubles.download(), ElementsAre(8.0));

  auto floats = lesser.upload({2.0F});
  lesser.launch<triple>(1, floats);
  EXPECT_THAT(floats.download(), ElementsAre(6.0F));
}

}  // namespace
}  // namespace kiln::testing
