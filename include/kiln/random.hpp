// Random numbers for kernels and the host. Each draw has the same bits on every device, whatever
// the options for its maths.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/detail/random_draws.hpp"
#include "kiln/detail/view_parts.hpp"

namespace kiln {
namespace detail {

template <class T>
concept FloatOrDouble = std::same_as<T, float> || std::same_as<T, double>;

}  // namespace detail

/// The Philox4x32-10 generator, which is not for secrets. Making one costs nothing, so give each
/// thread its own, with the thread's index as the stream. It suits <random> and std::shuffle too.
class Random {
 public:
  using result_type = std::uint32_t;

  /// Each seed has 2^64 independent streams, of 2^64 words each. This starts at word `position`.
  constexpr explicit Random(std::uint64_t seed = 0, std::uint64_t stream = 0,
                            std::uint64_t position = 0)
      : seed_(seed), stream_(stream) {
    discard(position);
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT32_MAX; }

  /// The next word.
  constexpr result_type operator()() {
    if (position_ % block_words == 0) block_ = block_at_position();
    ++position_;
    return take_word();
  }

  /// Two words, of which the first is the lower half.
  constexpr std::uint64_t bits64() {
    const std::uint64_t low = (*this)();
    return low | std::uint64_t{(*this)()} << 32;
  }

  /// From `low` to `high`, both included, and all equally likely. The result depends on the values
  /// of the bounds, and not on their type.
  template <std::integral T>
    requires(sizeof(T) <= 8)
  [[gnu::always_inline]] T integer(std::type_identity_t<T> low, T high,
                                   detail::SourceLine where = {}) {
    where.check(low <= high, "there is no integer from {0} up to {1} to draw",
                static_cast<std::int64_t>(low), static_cast<std::int64_t>(high));
    const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    const bool is_narrow = sizeof(T) <= 4 || span <= UINT32_MAX;
    const std::uint64_t step = is_narrow ? up_to(static_cast<std::uint32_t>(span)) : up_to(span);
    const std::uint64_t drawn = static_cast<std::uint64_t>(low) + step;
    return static_cast<T>(drawn);
  }

  /// At least 0 and less than 1: a multiple of 2^-24 from one word, or of 2^-53 from two.
  template <detail::FloatOrDouble T = float>
  constexpr T uniform() {
    return detail::draws::uniform(bits<detail::draws::WordOf<T>>());
  }

  /// With mean 0 and standard deviation 1. A float takes two words, and a double four.
  template <detail::FloatOrDouble T = float>
  constexpr T normal() {
    const auto radius = bits<detail::draws::WordOf<T>>();
    return detail::draws::normal<T>(radius, bits<detail::draws::WordOf<T>>());
  }

  /// The place in the stream of the next word.
  constexpr std::uint64_t position() const { return position_; }

  /// Skips any number of words in constant time.
  constexpr void discard(std::uint64_t words) {
    position_ += words;
    if (position_ % block_words == 0) return;
    block_ = block_at_position();
    for (std::uint64_t word = 0; word < position_ % block_words; ++word) take_word();
  }

  /// Whether the two will give the same words.
  constexpr bool operator==(const Random& other) const {
    return seed_ == other.seed_ && stream_ == other.stream_ && position_ == other.position_;
  }

 private:
  static constexpr std::uint64_t block_words = 4;

  constexpr detail::draws::Block block_at_position() const {
    const auto word = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
    const std::uint64_t block = position_ / block_words;
    return detail::draws::philox(
        {word(block), word(block >> 32), word(stream_), word(stream_ >> 32)}, seed_);
  }

  /// The words move up, since indexing them would keep them out of a GPU's registers.
  constexpr std::uint32_t take_word() {
    const std::uint32_t first = block_[0];
    block_ = {block_[1], block_[2], block_[3], 0};
    return first;
  }

  template <class Word>
  constexpr Word bits() {
    return static_cast<Word>(sizeof(Word) == 4 ? (*this)() : bits64());
  }

  /// Lemire's method. Only a draw near the edge of its interval pays for the division that tells
  /// whether it is one of the few too many.
  template <class Word>
  constexpr Word up_to(Word last) {
    const Word count = last + 1;
    for (;;) {
      const Word draw = bits<Word>();
      if (count == 0) return draw;
      const Word place = draw * count;
      if (place >= count || place >= ~last % count) return detail::draws::high(draw, count);
    }
  }

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t position_ = 0;
  detail::draws::Block block_{};
};

}  // namespace kiln
