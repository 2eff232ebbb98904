// One transform to time, as both sides see it.
#pragma once

#include <functional>
#include <vector>

namespace bench {

/// Out of place, forwards, and with no gaps in memory.
struct Problem {
  const char* title;
  std::vector<int> lengths;  ///< The slowest axis first, as cuFFT and FFTW take them.
  int batch = 1;
  bool is_real = false;
  bool is_double = false;
  bool is_in_mean = true;

  /// The elements of one transform's input, and of its output.
  int size() const {
    int product = 1;
    for (const int length : lengths) product *= length;
    return product;
  }
  int spectrum_size() const {
    return is_real ? size() / lengths.back() * (lengths.back() / 2 + 1) : size();
  }
};

/// Queues one run of a plan that is already made.
using Run = std::function<void()>;

}  // namespace bench
