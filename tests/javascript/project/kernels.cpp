// The kernels that the tests call from TypeScript.
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <kiln/export.hpp>
#include <stdexcept>

using kiln::Index1D, kiln::Index2D, kiln::Index3D, kiln::View, kiln::View2D, kiln::View3D;

void saxpy(Index1D i, float a, View<const float> x, View<float> y) { y[i] += a * x[i]; }

enum class Charge : std::int8_t { negative = -1, neutral, positive };

struct Place {
  float x, y;
};

struct Particle : Place {
  std::array<double, 2> velocity;
  Charge charge;
  bool is_alive;
  std::uint64_t steps;
};

struct Forces {
  Place pull;
  float weights[2][2];
  View<const float> masses;
};

void advance(Index1D i, View<Particle> particles, const Forces& forces,
             kiln::Specialized<int> steps) {
  Particle& particle = particles[i];
  particle.x += forces.pull.x * forces.weights[0][1] * forces.masses[i];
  particle.y += forces.pull.y * forces.weights[1][0] * static_cast<float>(particle.charge);
  particle.velocity[1] = particle.velocity[0];
  particle.is_alive = !particle.is_alive;
  particle.steps += steps;
}

void widen(Index1D /*i*/, View<double> out, bool flag, std::int8_t tiny, std::uint16_t small,
           std::uint32_t word, std::int64_t large, kiln::Half half, kiln::BFloat16 brain,
           std::complex<float> pair, Index2D place) {
  int next = 0;
  for (const double value :
       {1. * flag, 1. * tiny, 1. * small, 1. * word, static_cast<double>(large), 1. * float{half},
        1. * float{brain}, 1. * pair.imag(), 1. * place.y}) {
    out[next++] = value;
  }
}

void round_to_halves(Index1D i, View<const float> in, View<kiln::Half> halves,
                     View<kiln::BFloat16> brains) {
  halves[i] = kiln::Half(in[i]);
  brains[i] = kiln::BFloat16(in[i]);
}

void number_cells(Index3D at, View3D<int> cells) { cells[at] = at.x + 10 * at.y + 100 * at.z; }

void negate(kiln::LongIndex1D i, kiln::StridedView<int> values) { values[i] = -values[i]; }

void add_through_pointers(Index1D i, const int* in, int* out) { out[i] += in[i]; }

/// Its first parameter is no index, though it could be.
void sum_groups(int scale, View<const int> in, View<int> sums) {
  const View<int> tile = kiln::dynamic_shared<int>();
  tile[kiln::group::index().x] = in[kiln::grid::global_index().x];
  kiln::group::barrier();
  if (kiln::group::index().x != 0) return;
  for (const int value : tile) sums[kiln::grid::index().x] += scale * value;
}

struct Rgba {
  std::uint8_t r, g, b, a;
};

void invert(Index2D at, View2D<Rgba> image) {
  Rgba& pixel = image[at];
  for (std::uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b}) *channel = 255 - *channel;
}

struct Flags {
  unsigned low : 4, high : 28;
};

void swap_fields(Index1D i, View<Flags> flags) { flags[i] = {flags[i].high & 15U, flags[i].low}; }

void refuse(Index1D i, int which) {
  if (i == which) throw std::runtime_error("refused");
}

void waves(Index1D i, View<float> values) {
  values[i] = std::sin(values[i]) / (values[i] * 0.3F + 1.7F);
}

namespace shapes {

template <class T>
void square(Index1D i, View<T> values) {
  values[i] *= values[i];
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

constexpr auto function = [](Index1D i, View<int> in) { in[i] = fibonacci(in[i]); };

}  // namespace shapes

constexpr auto square_longs = shapes::square<long long>;

KILN_EXPORT(saxpy, advance, widen, round_to_halves, number_cells, negate, add_through_pointers);
KILN_EXPORT(sum_groups, invert, swap_fields, refuse, waves, square_longs, shapes::function);
