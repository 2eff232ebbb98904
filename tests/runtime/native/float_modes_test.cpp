// A program may change how its own threads round, and kernels must not follow.
#include <cfenv>
#include <limits>
#include <vector>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

// As linking with -ffast-math asks.
#if defined(__aarch64__)
constexpr unsigned flush_subnormals = 1 << 24;
unsigned& control_word(femode_t& mode) { return mode; }
#else
constexpr unsigned flush_subnormals = 0x8040;
unsigned& control_word(femode_t& mode) { return mode.__mxcsr; }
#endif

femode_t current_mode() {
  femode_t mode{};
  fegetmode(&mode);
  return mode;
}

class OddFloatModes {
 public:
  OddFloatModes() {
    std::fegetenv(&usual_);
    std::feclearexcept(FE_ALL_EXCEPT);
    femode_t mode = current_mode();
    control_word(mode) |= flush_subnormals;
    fesetmode(&mode);
    std::fesetround(FE_DOWNWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  }
  OddFloatModes(const OddFloatModes&) = delete;
  OddFloatModes& operator=(const OddFloatModes&) = delete;
  ~OddFloatModes() { std::fesetenv(&usual_); }

 private:
  std::fenv_t usual_{};
};

constexpr float tiny = 0x1p-130F;
constexpr float step = 0x1.8p-24F;  // Three quarters of the way to the float after 1.

/// Each result is worked out once as it runs, and once as it is compiled.
void compute(Index1D i, View<float> v, Specialized<float> known_step,
             Specialized<float> known_tiny) {
  float* const own = &v[5 * i];
  own[0] += 1;
  own[1] = known_step + 1;
  own[2] *= 0.5F;
  own[3] = known_tiny * 0.5F;
  own[4] *= own[4];
}

using FloatModes = OnEachBackend;
KILN_ON_EACH_BACKEND(FloatModes);

TEST_P(FloatModes, OfTheHostReachNeitherKernelsNorTheirCompilation) {
  constexpr int count = 50'000;  // Enough for each of the host's threads.
  std::vector<float> values;
  for (int i = 0; i < count; ++i) values.insert(values.end(), {step, 0, tiny, 0, 0x1p100F});
  {
    const OddFloatModes odd;
    Accelerator device = Context().create_accelerator(GetParam());
    auto buffer = device.upload(values);
    device.launch<compute>(count, buffer, Specialized(step), Specialized(tiny));
    values = buffer.download();
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    femode_t mode = current_mode();
    EXPECT_EQ(control_word(mode) & flush_subnormals, flush_subnormals);
  }
  for (int i = 0; i < count; ++i) {
    const float* const own = &values[5 * i];
    ASSERT_EQ(own[0], 1 + 0x1p-23F) << i;
    ASSERT_EQ(own[1], 1 + 0x1p-23F) << i;
    if (!is_shader(GetParam())) ASSERT_EQ(own[2], tiny / 2) << i;
    ASSERT_EQ(own[3], tiny / 2) << i;
    ASSERT_EQ(own[4], std::numeric_limits<float>::infinity()) << i;
  }
}

}  // namespace
}  // namespace kiln::testing
