// A chain of small launches of saxpy, and the ways to run it.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

inline constexpr int chain_launches = 1000;
inline constexpr int chain_elements = 256;

/// One way to do `y += a * x` for each launch of the chain, where `x` is ones.
struct Way {
  std::string name;
  std::function<void(float a)> start;
  std::function<void()> wait;
  std::function<std::vector<float>()> result;  ///< `y`, which starts as zeros.
};

/// Throws std::runtime_error if CUDA fails.
std::vector<Way> cuda_ways();

}  // namespace bench
