// Library calls whose types differ between platforms: long, size_t, and pairs as results.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace c_library_calls {

inline std::uint64_t quotients(std::int32_t a, std::int32_t b) {
  const std::div_t narrow = std::div(a, b);
  const std::ldiv_t middle = std::ldiv(a, -b);
  const std::lldiv_t wide = std::lldiv(a * 1'000'003LL, b);
  return narrow.quot + 3LL * narrow.rem + 5LL * middle.quot + 7LL * middle.rem + 11 * wide.quot +
         13 * wide.rem + std::labs(b - 500L);
}

inline std::uint64_t longs(std::int32_t a, std::int32_t b) {
  const float x = static_cast<float>(a % 4096) * 0.25F;
  return std::lround(x) + 3LL * std::lrint(x) +
         static_cast<std::int64_t>(std::scalbln(x * 64, b % 8 - 4L));
}

inline std::uint64_t sizes(std::uint32_t word) {
  std::array<char, 12> text{"kernel text"};
  text[word % 11] = '\0';
  return std::strlen(text.data()) + 16 * strnlen(text.data(), word >> 29) +
         256 * std::strcspn(text.data(), "tl");
}

inline std::uint64_t wide_text(std::uint32_t word) {
  const std::wstring_view text = &L"wide kernel"[word % 8];
  return text.size() + 16 * (text.find(L'k') % 16) + (text < L"e k" ? 4096 : 0);
}

template <class T>
std::uint64_t sorted(const std::uint32_t* words) {
  std::array<T, 7> values{};
  for (T& value : values) value = static_cast<T>(static_cast<std::int16_t>(*words++));
  std::sort(values.begin(), values.end());
  std::uint64_t total = 0;
  for (const T value : values) total = 31 * total + static_cast<std::int64_t>(value);
  return total;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  const auto a = static_cast<std::int32_t>(data[i]) / 2;
  const auto b = static_cast<std::int32_t>(data[(i + 1) % 1024] % 1000 + 1);
  const std::uint32_t* words = data + i % 1000;
  return quotients(a, b) + 3 * longs(a, b) + 5 * sizes(data[i]) + 7 * wide_text(data[i]) +
         sorted<std::int8_t>(words) + sorted<std::uint16_t>(words) + sorted<long>(words) +
         sorted<float>(words);
}

}  // namespace c_library_calls
