// From counters to random bits, and from those to numbers. It is all integer arithmetic, which no
// device, option or compiler may round in its own way.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace kiln::detail::draws {

template <class Word>
inline constexpr int word_bits = std::numeric_limits<Word>::digits;

/// The unsigned integer with a float's or double's size.
template <class Float>
using WordOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

/// The upper half of a product. If one factor is taken as a fraction, it is the product itself.
constexpr std::uint32_t high(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
}
constexpr std::uint64_t high(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(__uint128_t{a} * b >> 64);
}

/// Four words, of which the first is the least significant.
using Block = std::array<std::uint32_t, 4>;

/// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
constexpr Block philox(Block counter, std::uint64_t key) {
  constexpr std::uint32_t first_factor = 0xD2511F53;
  constexpr std::uint32_t second_factor = 0xCD9E8D57;
  auto low_key = static_cast<std::uint32_t>(key);
  auto high_key = static_cast<std::uint32_t>(key >> 32);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    counter = {high(counter[2], second_factor) ^ counter[1] ^ low_key, counter[2] * second_factor,
               high(counter[0], first_factor) ^ counter[3] ^ high_key, counter[0] * first_factor};
    low_key += 0x9E3779B9;
    high_key += 0xBB67AE85;
  }
  return counter;
}

/// `significand` times 2 to the power of `exponent`.
template <class Word>
struct Scaled {
  Word significand;
  int exponent;
};

/// The nearest float or double to a number that is not zero, and is within the normal range.
template <class Float, class Word>
constexpr Float to_float(Scaled<Word> number, bool is_negative) {
  constexpr int digits = std::numeric_limits<Float>::digits;
  constexpr int bias = std::numeric_limits<Float>::max_exponent - 1;
  const int zeros = std::countl_zero(number.significand);
  const Word rounded = ((number.significand << zeros >> (word_bits<Word> - digits - 1)) + 1) >> 1;
  // One too few, since the leading digit adds to it.
  const auto exponent = static_cast<Word>(number.exponent + word_bits<Word> - zeros + bias - 2);
  const Word sign = Word{is_negative} << (word_bits<Word> - 1);
  return std::bit_cast<Float>(sign | ((exponent << (digits - 1)) + rounded));
}

/// The upper bits as a fraction. A float's arithmetic here is exact, but not every DoubleMode's.
constexpr float uniform(std::uint32_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 8)) * 0x1p-24F;
}
constexpr double uniform(std::uint64_t bits) {
  return bits >> 11 == 0 ? 0 : to_float<double>(Scaled<std::uint64_t>{bits >> 11, -53}, false);
}

/// -ln(1 - x) of a fraction, from the first terms of its series.
template <int terms, class Word>
constexpr Word log_series(Word x) {
  Word sum = 0;
#pragma GCC unroll 64
  for (int term = terms; term > 1; --term) sum = high(x, sum + ~Word{0} / static_cast<Word>(term));
  return x + high(x, sum);
}

/// ln(1 + 2^-k) as fractions, for k from 0.
template <class Word>
inline constexpr auto logs_of_steps = [] {
  std::array<Word, 6> logs{};
  for (std::size_t k = 0; k < logs.size(); ++k) {
    const std::uint64_t log = log_series<60>(~std::uint64_t{0} / ((1U << k) + 1));
    logs[k] = static_cast<Word>(log >> (64 - word_bits<Word>));
  }
  return logs;
}();

/// -ln(x) of a fraction that is not zero.
template <class Word>
constexpr Scaled<Word> minus_log(Word x) {
  const int doublings = std::countl_zero(x);
  x <<= doublings;
  // Factors of 1 + 2^-k take no multiplication, and bring x so near 1 that the series is short.
  Word fraction = 0;
#pragma GCC unroll 8
  for (std::size_t k = 1; k < logs_of_steps<Word>.size(); ++k) {
    const Word larger = x + (x >> k);
    fraction += larger > x ? logs_of_steps<Word>[k] : 0;
    x = larger > x ? larger : x;
  }
  fraction += log_series<word_bits<Word> / 5>(Word{0} - x);
  const auto whole_bits = static_cast<int>(std::bit_width(static_cast<unsigned>(doublings)));
  const Word whole = static_cast<Word>(doublings) * (logs_of_steps<Word>[0] >> whole_bits);
  return {whole + (fraction >> whole_bits), whole_bits - word_bits<Word>};
}

/// By Newton's method for the reciprocal root, which needs no division.
template <class Word>
constexpr Scaled<Word> square_root(Scaled<Word> square) {
  constexpr int bits = word_bits<Word>;
  const int zeros = std::countl_zero(square.significand);
  const int exponent = square.exponent + bits - zeros;
  const Word x = square.significand << zeros >> (exponent & 1);  // A fraction, of at least 1/4.
  // With two whole bits. This line is within a tenth of it, and each step doubles the digits.
  Word reciprocal = (Word{17} << (bits - 5)) - (x >> 7) * 39;
#pragma GCC unroll 8
  for (int step = 0; step < (bits == 32 ? 3 : 5); ++step) {
    const Word near_one = high(high(x, reciprocal), reciprocal);
    reciprocal = high(reciprocal, ((Word{3} << (bits - 4)) - near_one) << 2) << 1;
  }
  return {high(x, reciprocal), ((exponent + 1) >> 1) - (bits - 2)};
}

/// The sizes of the terms of sin(x * pi / 2), with one whole bit.
template <class Word>
inline constexpr auto sine_terms = [] {
  constexpr std::uint64_t quarter_of_pi = 0xC90FDAA22168C235;
  std::array<Word, word_bits<Word> == 32 ? 7 : 11> terms{};
  std::uint64_t term = quarter_of_pi;
  for (std::uint64_t k = 1; k <= terms.size(); ++k) {
    terms[k - 1] = static_cast<Word>(term >> (64 - word_bits<Word>));
    term = high(high(term, quarter_of_pi), quarter_of_pi) / (k * (2 * k + 1)) * 2;
  }
  return terms;
}();

/// The sine of a fraction of a right angle.
template <class Word>
constexpr Scaled<Word> sine(Word x) {
  const Word square = high(x, x);
  Word sum = 0;
#pragma GCC unroll 16
  for (std::size_t k = sine_terms<Word>.size(); k > 0; --k) {
    sum = sine_terms<Word>[k - 1] - high(square, sum);
  }
  return {high(x, sum), 1 - word_bits<Word>};
}

/// Box and Muller's transform. It has no loop or table, so all threads of a warp keep in step.
template <class Float, class Word>
constexpr Float normal(Word radius_bits, Word angle_bits) {
  const Scaled<Word> log = minus_log<Word>(radius_bits | 1);
  const Scaled<Word> radius = square_root<Word>({log.significand, log.exponent + 1});
  const Scaled<Word> height = sine<Word>(angle_bits | 1);
  const Scaled<Word> product{high(radius.significand, height.significand) | 1,
                             radius.exponent + height.exponent + word_bits<Word>};
  return to_float<Float>(product, (angle_bits & 1) != 0);
}

}  // namespace kiln::detail::draws
