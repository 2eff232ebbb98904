// Seeded inputs for the algorithms' tests: awkward sizes, element types and distributions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <kiln/algorithms.hpp>
#include <kiln/random.hpp>
#include <span>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {

using Sizes = std::vector<int>;

/// Around the lengths of runs, warps, tiles and chunks. Only a GPU has the time for many tiles.
inline Sizes all_sizes(const Queue& queue) {
  Sizes sizes{0, 1, 2, 7, 32, 33, 255, 256, 257, 1025, 4096, 4097, 33'001};
  if (queue.device().properties().kind == DeviceKind::gpu) {
    sizes.insert(sizes.end(), {8191, 8192, 16'384, 16'385, 262'144, 1'300'001});
  }
  return sizes;
}

/// For what differs from another test only in its types.
inline Sizes some_sizes(const Queue& queue) {
  const bool is_gpu = queue.device().properties().kind == DeviceKind::gpu;
  return {1, 35, 258, is_gpu ? 300'007 : 5003};
}

/// Elements of random bytes. Their type need have no default constructor.
template <class T>
std::vector<T> random_elements(int count, std::uint64_t seed = 0) {
  Random random(seed, count);
  std::vector<T> elements;
  elements.reserve(count);
  std::array<std::uint32_t, (sizeof(T) + 3) / 4> words{};
  std::array<std::byte, sizeof(T)> bytes{};
  for (int index = 0; index < count; ++index) {
    for (std::uint32_t& word : words) word = random();
    std::memcpy(bytes.data(), words.data(), sizeof(T));
    elements.push_back(std::bit_cast<T>(bytes));
  }
  return elements;
}

/// Whole numbers from `low` to `high`.
template <class T = int>
std::vector<T> random_numbers(int count, int low, int high) {
  Random random(1, count);
  std::vector<T> numbers(count);
  for (T& number : numbers) number = static_cast<T>(random.integer(low, high));
  return numbers;
}

enum class Distribution : std::uint8_t { random, few_values, all_equal, sorted, reversed };
inline constexpr std::array all_distributions{Distribution::random, Distribution::few_values,
                                              Distribution::all_equal, Distribution::sorted,
                                              Distribution::reversed};

/// Random elements, made to follow the distribution.
template <class T>
std::vector<T> arranged(std::vector<T> elements, Distribution distribution, auto less) {
  if (distribution == Distribution::few_values || distribution == Distribution::all_equal) {
    const std::size_t kinds = distribution == Distribution::few_values ? 5 : 1;
    Random random;
    for (std::size_t i = kinds; i < elements.size(); ++i) elements[i] = elements[random() % kinds];
  } else if (distribution != Distribution::random) {
    std::sort(elements.begin(), elements.end(), less);
    if (distribution == Distribution::reversed) std::reverse(elements.begin(), elements.end());
  }
  return elements;
}

// Each of these has an associative product that is not commutative, and that a lost, repeated or
// misplaced element changes. None has a default constructor.

/// x -> scale * x + shift. Its scale is taken as odd, or a product would soon forget its start.
struct Affine {
  std::uint32_t scale, shift;

  Affine(std::uint32_t factor, std::uint32_t term) : scale(factor), shift(term) {}
  Affine operator*(const Affine& then) const {
    return {(scale | 1) * (then.scale | 1), shift * (then.scale | 1) + then.shift};
  }
};

/// A triangular matrix with ones on its diagonal.
struct ThreeBytes {
  std::uint8_t top, corner, side;

  ThreeBytes(int a, int b, int c) : top(a), corner(b), side(c) {}
  ThreeBytes operator*(const ThreeBytes& other) const {
    return {top + other.top, corner + top * other.side + other.corner, side + other.side};
  }
};

struct HundredBytes {
  Affine map;
  std::array<std::uint32_t, 11> first;
  std::array<std::uint32_t, 12> last;

  HundredBytes operator*(const HundredBytes& other) const {
    return {map * other.map, first, other.last};
  }
};

static_assert(sizeof(ThreeBytes) == 3 && sizeof(HundredBytes) == 100);

/// Says where two arrays first differ in their bytes, so NaNs and zeros count by their bits.
template <class T>
::testing::AssertionResult same_bytes(const std::vector<T>& actual, const std::vector<T>& expected,
                                      int first_index = 0) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  const std::span ours = std::as_bytes(std::span(actual));
  const std::span theirs = std::as_bytes(std::span(expected));
  if (ours.empty() || std::memcmp(ours.data(), theirs.data(), ours.size()) == 0) {
    return ::testing::AssertionSuccess();
  }
  const auto byte = std::mismatch(ours.begin(), ours.end(), theirs.begin()).first - ours.begin();
  const int index = static_cast<int>(byte / sizeof(T));
  return ::testing::AssertionFailure()
         << "element " << first_index + index << " is " << ::testing::PrintToString(actual[index])
         << ", not " << ::testing::PrintToString(expected[index]);
}

/// How many elements lie before a view in its buffer.
enum Offset : std::uint8_t { odd_offset = 3, aligned_offset = 64 };

/// Elements on a device, between guards that nothing may change.
template <class T>
class Guarded {
 public:
  Guarded(Queue& queue, const std::vector<T>& elements, Offset offset)
      : guard_(random_elements<T>(offset, 99)), buffer_(queue.upload(with_guards(elements))) {}

  View<T> view() {
    return buffer_.view().subview(guard_.size(), buffer_.size() - 2 * guard_.size());
  }

  ::testing::AssertionResult holds(const std::vector<T>& expected) const {
    return same_bytes(buffer_.download(), with_guards(expected), -static_cast<int>(guard_.size()))
           << ", of " << expected.size();
  }

 private:
  std::vector<T> with_guards(const std::vector<T>& elements) const {
    std::vector<T> all = guard_;
    all.insert(all.end(), elements.begin(), elements.end());
    all.insert(all.end(), guard_.begin(), guard_.end());
    return all;
  }

  std::vector<T> guard_;
  Buffer<T> buffer_;
};

}  // namespace kiln::testing
