// The host's draws are held to their distributions, and each back end's to the host's bits.
#include "kiln/random.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using detail::draws::Block;

static_assert(std::uniform_random_bit_generator<Random>);
static_assert(Random()() == 0x6627E8D5);

TEST(RandomWords, MatchThePublishedAnswers) {
  using detail::draws::philox;
  EXPECT_EQ(philox({}, 0), (Block{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, UINT64_MAX),
            (Block{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}));
  EXPECT_EQ(philox({0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}, 0x299F31D0'A4093822),
            (Block{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}));

  Random standard(20'111'115);  // C++26 fixes the 10,000th word of a default std::philox4x32.
  for (int word = 1; word < 10'000; ++word) standard();
  EXPECT_EQ(standard(), 1'955'073'260U);
}

TEST(RandomWords, ComeFromThePositionAndTheStream) {
  Random random(7, 0x1'0000'0002, 0x3'0000'0004 * 4);
  EXPECT_EQ((Block{random(), random(), random(), random()}),
            detail::draws::philox({4, 3, 2, 1}, 7));
}

TEST(RandomWords, CanBeSkipped) {
  Random stepped(1, 2);
  Random skipping(1, 2);
  for (std::uint64_t words = 0; words < 10; ++words) {
    for (std::uint64_t word = 0; word < words; ++word) stepped();
    skipping.discard(words);
    EXPECT_EQ(skipping, stepped);
    const std::uint64_t placed = Random(1, 2, stepped.position()).bits64();
    EXPECT_EQ(stepped.bits64(), placed);
    EXPECT_EQ(skipping.bits64(), placed);
  }
}

constexpr int sample_size = 100'000;

/// One draw from each of many streams, as a kernel's threads would make them.
std::vector<double> sample(auto draw) {
  std::vector<double> values(sample_size);
  for (int stream = 0; stream < sample_size; ++stream) {
    Random random(2024, stream);
    values[stream] = static_cast<double>(draw(random));
  }
  return values;
}

/// Allows four standard errors.
void expect_mean(const std::vector<double>& values, auto function, double mean, double variance) {
  double sum = 0;
  for (const double value : values) sum += function(value);
  EXPECT_NEAR(sum / sample_size, mean, 4 * std::sqrt(variance / sample_size));
}

void expect_share(const std::vector<double>& values, auto holds, double share) {
  expect_mean(values, holds, share, share * (1 - share));
}

/// Kolmogorov and Smirnov's test, which a true sample fails once in a thousand.
void expect_distribution(std::vector<double> values, auto share_below) {
  std::sort(values.data(), values.data() + values.size());
  double distance = 0;
  for (int rank = 0; rank < sample_size; ++rank) {
    const double expected = share_below(values[rank]) * sample_size;
    distance = std::max({distance, expected - rank, rank + 1 - expected});
  }
  EXPECT_LT(distance / std::sqrt(sample_size), 1.95);
}

template <class T>
class RandomReals : public ::testing::Test {};
using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(RandomReals, Reals, );

TYPED_TEST(RandomReals, AreUniform) {
  const auto values = sample([](Random& random) { return random.uniform<TypeParam>(); });
  expect_mean(values, [](double x) { return x; }, 1.0 / 2, 1.0 / 12);
  expect_mean(values, [](double x) { return x * x; }, 1.0 / 3, 4.0 / 45);
  expect_distribution(values, [](double x) { return x; });
}

TYPED_TEST(RandomReals, AreExactFractionsBelowOne) {
  using Word = detail::draws::WordOf<TypeParam>;
  constexpr int digits = std::numeric_limits<TypeParam>::digits;
  for (Word bits = ~Word{0};; bits = bits / 3) {
    const auto numerator = static_cast<TypeParam>(bits >> (8 * sizeof(Word) - digits));
    EXPECT_EQ(detail::draws::uniform(bits), std::ldexp(numerator, -digits));
    if (bits == 0) break;
  }
}

TYPED_TEST(RandomReals, AreNormal) {
  const auto share_below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const auto values = sample([](Random& random) { return random.normal<TypeParam>(); });
  expect_mean(values, [](double x) { return x; }, 0, 1);
  expect_mean(values, [](double x) { return x * x; }, 1, 2);
  expect_mean(values, [](double x) { return x * x * x; }, 0, 15);
  expect_mean(values, [](double x) { return x * x * x * x; }, 3, 96);
  for (const double edge : {2.0, 3.0, 3.5}) {
    expect_share(values, [&](double x) { return x > edge; }, share_below(-edge));
    expect_share(values, [&](double x) { return x < -edge; }, share_below(-edge));
  }
  expect_distribution(values, share_below);
}

// No sample reaches the far tails, so this gives the transform the bits that lead there.
TYPED_TEST(RandomReals, FollowTheTransformToItsEnds) {
  using Word = detail::draws::WordOf<TypeParam>;
  constexpr int bits = 8 * sizeof(Word);
  Random random(5);
  const auto near_an_end = [&] {
    const Word small = static_cast<Word>(random.bits64()) >> random.integer(0, bits - 1);
    return random() % 2 == 0 ? small : ~small;
  };
  for (int round = 0; round < 20'000; ++round) {
    const Word radius_bits = near_an_end();
    const Word angle_bits = near_an_end();
    // A page's logarithms of long doubles round their argument to a double, perhaps to 1.
    const long double fraction = std::ldexp(1.0L * (radius_bits | 1), -bits);
    const long double radius =
        std::sqrt(-2 * (fraction < 0.5L ? std::log(fraction) : std::log1p(fraction - 1)));
    const long double angle = std::ldexp(1.0L * (angle_bits | 1), -bits) * std::acos(0.0L);
    const long double expected = (angle_bits % 2 == 0 ? radius : -radius) * std::sin(angle);
    // Near the centre, the root magnifies the last places of the logarithm.
    const long double allowed =
        2 * std::numeric_limits<TypeParam>::epsilon() * radius + std::ldexp(8 / radius, -bits);
    const auto actual = detail::draws::normal<TypeParam>(radius_bits, angle_bits);
    ASSERT_LE(std::abs(actual - expected), allowed) << radius_bits << " and " << angle_bits;
  }
}

TEST(RandomIntegers, CoverTheirRangeEvenly) {
  const auto values = sample([](Random& random) { return random.integer<std::int8_t>(-3, 3); });
  for (int face = -4; face <= 4; ++face) {
    expect_share(values, [&](double x) { return x == face; }, std::abs(face) <= 3 ? 1.0 / 7 : 0);
  }
}

// Over three quarters of a word, scaling with no rejection gives a multiple of 3 half of the time.
TEST(RandomIntegers, HaveNoBias) {
  const auto is_zero = [](double x) { return x == 0; };
  expect_share(sample([](Random& random) { return random.integer(0, (3U << 30) - 1) % 3; }),
               is_zero, 1.0 / 3);
  expect_share(sample([](Random& random) { return random.integer(0, (3ULL << 62) - 1) % 3; }),
               is_zero, 1.0 / 3);
}

TEST(RandomIntegers, TakeAnyBoundsInOrder) {
  EXPECT_EQ(Random(1).integer(5, 5), 5);
  EXPECT_EQ(Random(1).integer(0, UINT32_MAX), Random(1)());
  EXPECT_EQ(Random(1).integer(0, UINT64_MAX), Random(1).bits64());
  EXPECT_EQ(Random(1).integer(-9, std::int64_t{1000}), Random(1).integer(-9, 1000));
  EXPECT_THAT([] { Random().integer(2, 1); }, throws<InvalidArgument>("from 2 up to 1"));
}

struct Draws {
  std::uint32_t word;
  float uniform;
  float normal;
  std::int32_t narrow;
  std::int64_t wide;
  double uniform_double;
  double normal_double;
};

Draws draws_of(std::uint64_t seed, int thread) {
  Random random(seed, thread);
  return {random(),
          random.uniform(),
          random.normal(),
          random.integer(-2'000'000'000, 1'000'000'000),
          random.integer(INT64_MIN, INT64_MAX / 2),
          random.uniform<double>(),
          random.normal<double>()};
}

class RandomOnDevice : public OnEachBackend {
 protected:
  static void expect_the_hosts_bits(Accelerator& accelerator) {
    constexpr std::uint64_t seed = 0x0123'4567'89AB'CDEF;
    auto out = accelerator.allocate<Draws>(1001);
    accelerator.launch(
        out.size(), [](Index1D i, View<Draws> to, std::uint64_t key) { to[i] = draws_of(key, i); },
        out, seed);
    const std::vector<Draws> actual = out.download();
    using Words = std::array<std::uint32_t, sizeof(Draws) / 4>;
    for (int i = 0; i < out.size(); ++i) {
      ASSERT_EQ(std::bit_cast<Words>(actual[i]), std::bit_cast<Words>(draws_of(seed, i))) << i;
    }
  }
};
KILN_ON_EACH_BACKEND(RandomOnDevice);

TEST_P(RandomOnDevice, GivesTheHostsBits) { expect_the_hosts_bits(gpu); }

TEST_P(RandomOnDevice, GivesThemWithTheLeastAccurateMaths) {
  Accelerator hasty = context.create_accelerator(
      GetParam(), {.fast_math = true, .doubles = DoubleMode::plain_float});
  expect_the_hosts_bits(hasty);
}

}  // namespace
}  // namespace kiln::testing
