#include "data.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <limits>
#include <random>
#include <thread>
#include <utility>

namespace bench {
namespace {

/// What `work(begin, end)` gives for each core's part of the indices below `count`.
auto in_parts(std::size_t count, const auto& work) {
  using Result = decltype(work(count, count));
  const std::size_t parts = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<Result>> pending(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    pending[part] =
        std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts);
  }
  std::vector<Result> results(parts);
  for (std::size_t part = 0; part < parts; ++part) results[part] = pending[part].get();
  return results;
}

template <class T>
std::vector<T> random_values(std::size_t count, const auto& from_bits) {
  std::vector<T> values(count);
  in_parts(count, [&](std::size_t begin, std::size_t end) {
    std::minstd_rand generator(std::random_device{}());
    return std::generate_n(values.data() + begin, end - begin,
                           [&] { return from_bits(generator()); });
  });
  return values;
}

}  // namespace

std::string power_of_two(int n) {
  return "2^" + std::to_string(std::countr_zero(static_cast<unsigned>(n)));
}
std::string square(int n) { return std::to_string(n) + " x " + std::to_string(n); }

void for_each_part(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  in_parts(count, [&](std::size_t begin, std::size_t end) {
    work(begin, end);
    return true;
  });
}

std::vector<float> random_floats(std::size_t count, float low, float high) {
  const float scale = (high - low) / static_cast<float>(std::minstd_rand::max());
  return random_values<float>(count,
                              [&](auto bits) { return low + scale * static_cast<float>(bits); });
}

std::vector<std::uint8_t> random_bytes(std::size_t count) {
  return random_values<std::uint8_t>(
      count, [](auto bits) { return static_cast<std::uint8_t>(bits >> 8); });
}

std::vector<float> poison(std::size_t count) {
  std::vector<float> values(count, std::numeric_limits<float>::quiet_NaN());
  return values;
}

bool holds_for_each(std::size_t count, const std::function<bool(std::size_t)>& test) {
  const auto results = in_parts(count, [&](std::size_t begin, std::size_t end) {
    while (begin < end && test(begin)) ++begin;
    return begin == end;
  });
  return std::ranges::count(results, false) == 0;
}

bool is_close(const std::vector<float>& found, const std::function<double(std::size_t)>& reference,
              double tolerance) {
  const auto squares = in_parts(found.size(), [&](std::size_t begin, std::size_t end) {
    std::pair<double, double> sums;
    for (std::size_t index = begin; index < end; ++index) {
      const double expected = reference(index);
      sums.first += (found[index] - expected) * (found[index] - expected);
      sums.second += expected * expected;
    }
    return sums;
  });
  double error = 0;
  double norm = 0;
  for (const auto [part_error, part_norm] : squares) {
    error += part_error;
    norm += part_norm;
  }
  return std::sqrt(error / norm) < tolerance;  // False if any element is NaN.
}

bool sample_is_close(const std::vector<float>& found,
                     const std::function<double(std::size_t)>& reference, double tolerance,
                     std::size_t stride) {
  std::vector<float> sample;
  for (std::size_t index = 0; index < found.size(); index += stride) sample.push_back(found[index]);
  return std::ranges::none_of(found, [](float value) { return std::isnan(value); }) &&
         is_close(sample, [&](std::size_t index) { return reference(index * stride); }, tolerance);
}

}  // namespace bench
