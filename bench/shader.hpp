// A workload as hand-written shaders. webgpu/shader.cpp or webgl/shader.cpp runs them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <kiln/kiln.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Bytes = std::span<const std::byte>;

struct ShaderPeer {
  kiln::Backend backend;
  const char* language;
};
extern const ShaderPeer shader_peer;

/// It has `parameters`, and the samplers `buffer0` and so on, and draws the last buffer anew.
struct FragmentShader {
  const char* source = nullptr;
  int width = 0;
  bool has_floats = false;
};

struct Shader {
  const char* wgsl = nullptr;
  std::vector<int> parameters;  ///< The uniform at binding 0.
  std::vector<Bytes> buffers;   ///< The bindings after it. The last is the output.
  std::array<int, 2> groups{};
  std::function<bool(Bytes output)> check;
  FragmentShader glsl{};
};

/// WGSL for a workload with one source. Binding 0 is `threads`, and the workload's arrays follow.
struct ExpertShader {
  std::string wgsl;
  int threads;
  int groups;
  bool is_fast;  ///< Whether it uses the device's own division or functions, as fast maths does.
};
std::optional<ExpertShader> expert_shader(const std::string& workload);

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

/// On the accelerator's device.
class ShaderRun {
 public:
  ShaderRun(kiln::Accelerator& gpu, const Shader& shader);
  ShaderRun(const ShaderRun&) = delete;
  ShaderRun& operator=(const ShaderRun&) = delete;
  ~ShaderRun();

  /// `wait` submits the work.
  void launch();
  void wait();
  bool check();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace bench
