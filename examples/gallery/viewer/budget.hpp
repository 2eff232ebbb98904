#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace gallery {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

/// Learns how many samples a device can take in one frame. It starts small, since devices differ
/// ten-thousandfold and a launch cannot be called back.
class Budget {
 public:
  std::int64_t samples() const { return static_cast<std::int64_t>(samples_); }

  /// Makes room at once for samples that have become dearer. Cheaper ones show in the times.
  void expect_cost(double cost) {
    if (cost > cost_ && cost_ > 0) samples_ = std::max(samples_ * cost_ / cost, fewest);
    if (cost > 2 * cost_) quickest_ = longest_overhead;
    cost_ = cost;
  }

  /// Takes in the time of a frame. Returns whether the budget was about right.
  bool learn(std::int64_t spent, double seconds) {
    quickest_ = std::min(quickest_, seconds);
    const double fitting = static_cast<double>(spent) * target_seconds() / std::max(seconds, 1e-4);
    const double change = std::clamp(fitting / samples_, 0.25, 3.0);
    const bool is_right = change > 0.7 && change < 1.4;
    // Near the target it moves slowly, or the picture's size would change with every hiccup.
    const double before = samples_;
    samples_ = std::max(samples_ * (is_right ? std::pow(change, 0.15) : change), fewest);
    return is_right || samples_ == before;
  }

 private:
  static constexpr double fewest = 1024;
  static constexpr double longest_overhead = 0.5;

  /// A slow device gives up some frame rate as well as some pixels. The quickest frame so far
  /// stands for what no smaller picture would save, such as a sort or the browser's delays.
  double target_seconds() const {
    return quickest_ + 0.011 * std::clamp(std::sqrt(6e5 / samples_), 1.0, 7.0);
  }

  double samples_ = fewest;
  double cost_ = 0;
  double quickest_ = longest_overhead;
};

}  // namespace gallery
