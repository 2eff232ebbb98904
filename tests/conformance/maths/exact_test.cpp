// What has one right answer, against the host: the rest of <cmath>, <bit> and <cstring>.

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

/// Results, each with the line that gave it.
template <class Number>
struct Notes {
  void operator()(auto value, int line = __builtin_LINE()) {
    values[count] = static_cast<Number>(value);
    lines[count++] = line;
  }

  std::array<Number, 48> values{};
  std::array<int, 48> lines{};
  int count = 0;
};

template <auto Function, class In, class Out>
void apply(Index1D i, View<const In> in, View<Out> out) {
  out[i] = Function(in[i]);
}

class ExactFunctions : public OnEachBackend {
 protected:
  template <auto Function, class In>
  void expect_as_on_host(const std::vector<In>& in) {
    using Out = decltype(Function(in[0]));
    auto out = gpu.allocate<Out>(in.size());
    gpu.launch<apply<Function, In, Out>>(out.extent(), gpu.upload(in), out);
    const std::vector<Out> found = out.download();
    std::vector<Out> expected;
    std::ranges::transform(in, std::back_inserter(expected), Function);
    for (int note = 0; note < expected[0].count; ++note) {
      for (std::size_t index = 0; index < in.size(); ++index) {
        const auto a = found[index].values[note];
        const auto b = expected[index].values[note];
        if (std::is_integral_v<decltype(a)> ? a == b : is_identical(a, b)) continue;
        ADD_FAILURE_AT(__FILE__, expected[index].lines[note])
            << format("{} for {}, at x = {}, y = {}", a, b, in[index].x, in[index].y);
        break;
      }
    }
  }
};
KILN_ON_EACH_BACKEND(ExactFunctions);

template <class Float>
void note_rounding(Notes<Float>& note, Float x) {
  note(std::floor(x));
  note(std::ceil(x));
  note(std::trunc(x));
  note(std::round(x));
  note(std::rint(x));
  note(std::nearbyint(x));
  const Float fitting = std::abs(x) < Float{1e18F} ? x : 0;
  const Float fitting_long = sizeof(long) == 8 || std::abs(x) < Float{2e9F} ? fitting : 0;
  note(std::lround(fitting_long));
  note(std::llround(fitting));
  note(std::lrint(fitting_long));
  note(std::llrint(fitting));
  Float whole = 0;
  const Float part = std::modf(x, &whole);
  note(with_mingw ? std::abs(part) : part);  // MinGW's loses the sign of a zero.
  note(whole);
}

template <class Float>
void note_exponents(Notes<Float>& note, Float x, int shift) {
  int exponent = 0;
  note(std::frexp(x, &exponent));
  note(std::isfinite(x) ? exponent : 0);
  note(std::ldexp(x, shift));
  note(std::scalbn(x, shift));
  note(std::scalbln(x, shift * (sizeof(long) == 8 ? static_cast<long>(1LL << 33) : 1L << 18)));
  note(std::logb(x));
  note(std::ilogb(x));
}

template <class Float>
Notes<Float> of_cmath(Pair<Float> in) {
  const auto [x, y] = in;
  Notes<Float> note;
  note_rounding(note, x);
  note_exponents(note, x, std::abs(y) < Float{1e9F} ? static_cast<int>(y) : 0);
  note(std::fabs(x));
  note(std::copysign(x, y));
  note(x == y ? 0 : std::fmin(x, y));
  note(x == y ? 0 : std::fmax(x, y));
  note(with_mingw && x == y ? 0 : std::fdim(x, y));  // MinGW's is NaN for equal infinities.
  // The fma of musl and of MinGW loses the sign of a product that underflows.
  note((in_page || with_mingw) && x * y == 0 ? 0 : std::fma(x, y, -(x * y)));
  note(std::fmod(x, y));
  note(std::remainder(x, y));
  int quotient = 0;
  const Float rest = std::remquo(x, y, &quotient);
  note(rest);
  note(std::isnan(rest) ? 0 : quotient % 8);
  note(std::nextafter(x, y));
  note(std::nexttoward(x, static_cast<double>(y)));
  note(std::nexttoward(x, 0.1L));
  note(std::nexttoward(decltype(x){0.1F}, 0.1F + 0x1p-60L));
  note(std::fpclassify(x));
  note(std::isnormal(x));
  note(std::isinf(x));
  note(std::signbit(x));
  note(std::isunordered(x, y));
  note(std::islessgreater(x, y));
  note(std::isgreaterequal(x, y));
  note(sizeof(Float) == 4 ? std::nanf("") : static_cast<Float>(std::nan("")));
  return note;
}

/// C leaves what fmin and fmax make of a signalling NaN open.
template <class Float>
std::vector<Pair<Float>> quiet_pairs() {
  std::vector<Pair<Float>> pairs = Sampler<Float>::pairs();
  for (auto& [x, y] : pairs) {
    if (std::isnan(x)) x = std::numeric_limits<Float>::quiet_NaN();
    if (std::isnan(y)) y = std::numeric_limits<Float>::quiet_NaN();
  }
  return pairs;
}

/// Whether an operand or a result may count as zero in a shader.
bool meets_subnormals(Pair<float> in) {
  const auto is_subnormal = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL; };
  const bool steps_off_zero = in.x == 0;  // Done on the bits.
  return is_subnormal(in.x) || is_subnormal(in.y) || is_subnormal(in.x * in.y) ||
         (!steps_off_zero && std::ranges::any_of(of_cmath(in).values, is_subnormal));
}

TEST_P(ExactFunctions, OfFloat) {
  std::vector<Pair<float>> in = quiet_pairs<float>();
  if (is_shader(GetParam())) std::erase_if(in, meets_subnormals);
  expect_as_on_host<of_cmath<float>>(in);
}

TEST_P(ExactFunctions, OfDouble) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page || GetParam() == Backend::webgl);
  expect_as_on_host<of_cmath<double>>(quiet_pairs<double>());
}

using Words = Pair<std::uint64_t>;

std::vector<Words> random_words() {
  std::mt19937_64 random(1);
  std::vector<Words> words{{0, 0}, {~0ULL, 64}, {1ULL << 63, 1}};
  while (words.size() < 2000) {
    const std::uint64_t x = random();
    words.push_back({x >> (x % 2 == 0 ? 0 : words.size() % 64), random()});
  }
  return words;
}

template <class Unsigned>
void note_bits(Notes<std::uint64_t>& note, Unsigned x, int count) {
  note(std::popcount(x));
  note(std::countl_zero(x));
  note(std::countl_one(x));
  note(std::countr_zero(x));
  note(std::countr_one(x));
  note(std::bit_width(x));
  note(std::bit_floor(x));
  note(std::bit_ceil(static_cast<Unsigned>(x / 2)));
  note(std::has_single_bit(x));
  note(std::rotl(x, count));
  note(std::rotr(x, count));
}

Notes<std::uint64_t> of_bit(Words in) {
  const int count = static_cast<int>(in.y % 400) - 200;
  Notes<std::uint64_t> note;
  note_bits(note, static_cast<std::uint8_t>(in.x), count);
  note_bits(note, static_cast<std::uint16_t>(in.x), count);
  note_bits(note, static_cast<std::uint32_t>(in.x), count);
  note_bits(note, in.x, count);
  return note;
}

TEST_P(ExactFunctions, OfBit) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  expect_as_on_host<of_bit>(random_words());
}

using Text = std::array<char, 40>;

/// Up to 15 characters of three kinds, one of which is negative as a signed char.
Text text_from(std::uint64_t bits) {
  Text text{};
  const std::size_t length = bits % 16;
  for (std::size_t at = 0; at < length; ++at) text[at] = "aab\xE9"[bits >> (4 + 2 * at) & 3];
  return text;
}

void note_searches(Notes<std::int64_t>& note, const char* a, const char* b, std::size_t size) {
  const auto place = [&](const void* found) {
    return found != nullptr ? static_cast<const char*>(found) - a : -1;
  };
  const auto sign = [](int order) { return std::clamp(order, -1, 1); };
  note(std::strlen(a));
  note(sign(std::memcmp(a, b, size)));
  note(std::memcmp(a, b, size) == 0);
  note(sign(std::strcmp(a, b)));
  note(sign(std::strcoll(a, b)));
  note(sign(std::strncmp(a, b, size)));
  note(std::strspn(a, b));
  note(std::strcspn(a, b));
  note(place(std::memchr(a, b[0], size)));
  note(place(std::strchr(a, b[0])));
  note(place(std::strrchr(a, b[0])));
  note(place(std::strpbrk(a, b)));
  note(place(std::strstr(a, b)));
}

Notes<std::int64_t> of_cstring(Words in) {
  const Text a = text_from(in.x);
  const Text b = text_from(in.y);
  const std::size_t size = in.y >> 60;
  const std::size_t shift = in.y >> 57 & 7;
  Notes<std::int64_t> note;
  note_searches(note, a.data(), b.data(), size);

  // What a function leaves in a copy of `a`, and where its result points.
  const auto after = [&](auto change) {
    Text text = a;
    const auto* result = static_cast<const char*>(change(text.data()));
    std::uint64_t hash = result != nullptr ? result - text.data() : -1;
    for (const char each : text) hash = hash * 31 + static_cast<unsigned char>(each);
    return hash;
  };
  const char* from = b.data();
  note(after([&](char* to) { return std::memcpy(to + shift, from, size); }));
  note(after([&](char* to) { return std::memmove(to + shift, to + 4, size); }));
  note(after([&](char* to) { return std::memset(to + shift, from[0], size); }));
  note(after([&](char* to) { return std::strncpy(to, from, size); }));
  note(after([&](char* to) { return std::strncat(to, from, size); }));
  note(after([&](char* to) { return to + std::strxfrm(to, from, std::strlen(from) + 1); }));
#if !defined(_WIN32)  // It has neither.
  note(after([&](char* to) { return stpncpy(to, from, size); }));
  note(after([&](char* to) { return stpcpy(to, from); }));
#endif
  note(after([&](char* to) { return mempcpy(to, from, size); }));
  note(after([&](char* to) { return memccpy(to, from, 'b', size); }));
  note(after([&](char* to) { return std::strcpy(to, from); }));
  note(after([&](char* to) { return std::strcat(to, from); }));
#if defined(__GLIBC__)  // Other C libraries have no fortified forms.
  note(after([&](char* to) { return __builtin___memcpy_chk(to, from, size, 20 + shift); }));
  note(after([&](char* to) { return __builtin___strcpy_chk(to, from, 20 + shift); }));
#endif
  return note;
}

TEST_P(ExactFunctions, OfCstring) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page || GetParam() == Backend::webgl);
  expect_as_on_host<of_cstring>(random_words());
}

}  // namespace
}  // namespace kiln::testing
