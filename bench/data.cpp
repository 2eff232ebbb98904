#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <limits>
#include <random>
#include <thread>
#include <utility>

#include "workload.hpp"

namespace bench {

std::string power_of_two(int n) {
  return "2^" + std::to_string(std::countr_zero(static_cast<unsigned>(n)));
}
std::string square(int n) { return std::to_string(n) + " x " + std::to_string(n); }

std::vector<float> random_floats(std::size_t count, float low, float high) {
  std::minstd_rand generator(std::random_device{}());
  const float scale = (high - low) / static_cast<float>(std::minstd_rand::max());
  std::vector<float> values(count);
  for (float& value : values) value = low + scale * static_cast<float>(generator());
  return values;
}

std::vector<float> poison(std::size_t count) {
  std::vector<float> values(count, std::numeric_limits<float>::quiet_NaN());
  return values;
}

bool is_close(const std::vector<float>& found, const std::function<double(std::size_t)>& reference,
              double tolerance) {
  const std::size_t parts = std::max(1U, std::thread::hardware_concurrency());
  const auto squares_of_part = [&](std::size_t part) {
    std::pair<double, double> sums;
    const std::size_t end = found.size() * (part + 1) / parts;
    for (std::size_t index = found.size() * part / parts; index < end; ++index) {
      const double expected = reference(index);
      sums.first += (found[index] - expected) * (found[index] - expected);
      sums.second += expected * expected;
    }
    return sums;
  };
  std::vector<std::future<std::pair<double, double>>> pending(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    pending[part] = std::async(std::launch::async, squares_of_part, part);
  }
  double error = 0;
  double norm = 0;
  for (auto& sums : pending) {
    const auto [part_error, part_norm] = sums.get();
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
