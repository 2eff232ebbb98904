// Data that is the same in both builds of a workload, and in every run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "../data.hpp"

namespace bench::one_source {

/// A generator as it is after `draws` numbers, so that each core can start at its own part.
inline std::minstd_rand generator_after(std::uint64_t seed, std::size_t draws) {
  constexpr std::uint64_t modulus = std::minstd_rand::modulus;
  std::uint64_t state = seed % modulus;
  for (std::uint64_t factor = std::minstd_rand::multiplier; draws != 0; draws /= 2) {
    if (draws % 2 == 1) state = state * factor % modulus;
    factor = factor * factor % modulus;
  }
  return std::minstd_rand(state);
}

/// Random values. `count` gives the seed, so arrays of one size have the same sequence.
template <class T>
std::vector<T> uniform(std::size_t count, double low, double high) {
  std::vector<T> values(count);
  for_each_part(count, [&](std::size_t begin, std::size_t end) {
    std::minstd_rand random = generator_after(count + 1, begin);
    for (std::size_t index = begin; index < end; ++index) {
      values[index] = static_cast<T>(low + (high - low) * (random() >> 7) * 0x1p-24);
    }
  });
  return values;
}

template <class T>
std::vector<T> zeros(std::size_t count) {
  return std::vector<T>(count);
}

/// `value_at(index)` for each index below `count`, on all the host's cores.
template <class T, class Function>
std::vector<T> tabulate(std::size_t count, const Function& value_at) {
  std::vector<T> values(count);
  for_each_part(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) values[index] = value_at(index);
  });
  return values;
}

}  // namespace bench::one_source
