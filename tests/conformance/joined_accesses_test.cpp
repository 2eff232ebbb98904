// Accesses that a shader joins into words and vectors, up to the very ends of their buffers.
#include <cstdint>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

class JoinedAccesses : public OnEachBackend {
 protected:
  Accelerator coarse = context.create_accelerator(gpu.device(), {.coarsen = true});

  template <class T>
  static std::vector<T> ramp(int count) {
    std::vector<T> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<T>(i * 37 % 251);
    return values;
  }
};
KILN_ON_EACH_BACKEND(JoinedAccesses);

template <class T>
constexpr auto mix_pixels = [](int i, int count, auto in, auto out) {
  const int at = i * 7 % count * 3;
  for (int k = 0; k < 3; ++k) out[3 * i + k] = static_cast<T>(in[at + k] + 2 * in[at + 3 + k]);
};

template <class T>
void expect_mixed_pixels(Accelerator& gpu, const std::vector<T>& pixels, int skipped) {
  const int count = static_cast<int>(pixels.size() - skipped) / 3 - 1;
  std::vector<T> expected(3 * count + skipped + 2, 99);
  auto in = gpu.upload(pixels);
  auto out = gpu.upload(expected);
  gpu.launch(
      count,
      [count](Index1D i, View<const T> from, View<T> to) { mix_pixels<T>(i, count, from, to); },
      in.view().subview(skipped), out.view().subview(skipped));
  for (int i = 0; i < count; ++i) mix_pixels<T>(i, count, &pixels[skipped], &expected[skipped]);
  EXPECT_EQ(out.download(), expected);
}

TEST_P(JoinedAccesses, OfPixelsOfThreeChannels) {
  for (const int skipped : {0, 1}) {
    expect_mixed_pixels(coarse, ramp<std::uint8_t>(3 * 2504 + skipped), skipped);
  }
  expect_mixed_pixels(coarse, ramp<std::uint16_t>(3 * 2504), 0);
}

struct Quad {
  float x, y, z, w;
};

void turn(Index1D i, View<const float> points, View<Quad> out) {
  const int at = 4 * (i * 7 % out.size());
  out[i] = {points[at + 1], points[at + 2], points[at], points[i]};
}

TEST_P(JoinedAccesses, OfPointsThatLackTheirLastWord) {
  constexpr int count = 100;
  const std::vector<float> points = ramp<float>(4 * count - 1);
  auto out = gpu.allocate<Quad>(count);
  gpu.launch<turn>(count, gpu.upload(points), out);
  const std::vector<Quad> found = out.download();
  for (int i = 0; i < count; ++i) {
    const int at = 4 * (i * 7 % count);
    EXPECT_THAT(found[i],
                ::testing::FieldsAre(points[at + 1], points[at + 2], points[at], points[i]));
  }
}

Half blended(Half a, Half b) { return (a * b + Half(0.25)) * a - b; }

TEST_P(JoinedAccesses, OfHalvesThatAreComputedInPairs) {
  constexpr int count = 30'001;
  std::vector<Half> a(count);
  std::vector<Half> b(count);
  for (int i = 0; i < count; ++i) {
    a[i] = Half::from_bits(i);
    b[i] = Half::from_bits((i * 9973 % 0x7C00) | (i % 3 == 0 ? 0x8000 : 0));
  }
  auto out = coarse.allocate<Half>(count);
  coarse.launch(
      count,
      [](Index1D i, View<const Half> x, View<const Half> y, View<Half> to) {
        to[i] = blended(x[i], y[i]);
      },
      coarse.upload(a), coarse.upload(b), out);
  const std::vector<Half> found = out.download();
  for (int i = 0; i < count; ++i) ASSERT_EQ(found[i].bits(), blended(a[i], b[i]).bits()) << i;
}

}  // namespace
}  // namespace kiln::testing
