// A workload as hand-written WGSL, run with WebGPU's own calls.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <kiln/kiln.hpp>
#include <memory>
#include <span>
#include <vector>

namespace bench {

using Bytes = std::span<const std::byte>;

struct Shader {
  const char* source = nullptr;
  std::vector<int> parameters;  ///< The uniform at binding 0.
  std::vector<Bytes> buffers;   ///< The bindings after it. The last is the output.
  std::array<int, 2> groups{};
  std::function<bool(Bytes output)> check;
};

inline Bytes bytes_of(const auto& values) { return std::as_bytes(std::span(values)); }

/// Rows of groups of 256 threads, since one axis has at most 65,535. `threads` is a power of two.
inline std::array<int, 2> groups_for(int threads) {
  const int width = std::min(threads / 256, 1 << 15);
  return {width, threads / 256 / width};
}

template <class T>
std::function<bool(Bytes)> checking(std::function<bool(const std::vector<T>&)> is_right) {
  return [=](Bytes output) {
    std::vector<T> values(output.size() / sizeof(T));
    std::memcpy(values.data(), output.data(), output.size());
    return is_right(values);
  };
}

/// On the accelerator's device. kiln only carries its data there and back.
class ShaderRun {
 public:
  ShaderRun(kiln::Accelerator& gpu, const Shader& shader);
  ShaderRun(const ShaderRun&) = delete;
  ShaderRun& operator=(const ShaderRun&) = delete;
  ~ShaderRun();

  /// Adds a dispatch to one pass, which `wait` submits.
  void launch();
  void wait();
  bool check();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace bench
