// Steps of physical simulations, on grids and of particles.

#include <algorithm>
#include <cstddef>

#include "../job.hpp"

namespace bench::one_source {
namespace {

/// Streams and collides nine velocities on a grid that wraps around.
void lattice_boltzmann(Job& job) {
  const int w = 2048, h = 2048 / job.shrink(), n = w * h;
  const auto f = job.input(uniform<float>(9 * n, 0.05, 0.15));
  const auto g = job.output(zeros<float>(9 * n), {.relative = 1e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int x = i % w, y = i / w;
    float own[9], mass = 0, ux = 0, uy = 0;
    for (int q = 0; q < 9; ++q) {
      own[q] = f[q * n + (y - ey[q] + h) % h * w + (x - ex[q] + w) % w];
      mass += own[q], ux += ex[q] * own[q], uy += ey[q] * own[q];
    }
    ux /= mass, uy /= mass;
    for (int q = 0; q < 9; ++q) {
      const float weight = q == 0  ? 4.F / 9
                           : q < 5 ? 1.F / 9
                                   : 1.F / 36,
                  along = 3 * (ex[q] * ux + ey[q] * uy);
      g[q * n + i] =
          own[q] +
          1.2F * (weight * mass * (1 + along + 0.5F * along * along - 1.5F * (ux * ux + uy * uy)) -
                  own[q]);
    }
  });
}

void heat_3d_doubles(Job& job) {
  const int s = 320, depth = std::max(4, 320 / job.shrink()), n = s * s * depth;
  const auto a = job.input(uniform<double>(n, 0, 1));
  const auto b = job.output(zeros<double>(n), {.relative = 1e-12});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    const int x = i % s, y = i / s % s, z = i / (s * s);
    if (x == 0 || y == 0 || z == 0 || x == s - 1 || y == s - 1 || z == depth - 1) return;
    b[i] = 0.4 * a[i] +
           0.1 * (a[i - 1] + a[i + 1] + a[i - s] + a[i + s] + a[i - s * s] + a[i + s * s]);
  });
}

struct Point {
  float x, y, z, w;
};

/// The force on each atom from a list of its neighbours.
void lennard_jones(Job& job) {
  const int n = (1 << 19) / job.shrink(), neighbours = 64;
  const auto raw = uniform<float>(4 * n, 0, 20);
  const auto offsets = uniform<int>(std::size_t(n) * neighbours, 1, 400);
  const auto p = job.input(tabulate<Point>(
      n, [&](int i) { return Point{raw[4 * i], raw[4 * i + 1], raw[4 * i + 2], 0}; }));
  const auto l =
      job.input(tabulate<int>(offsets.size(), [&](int k) { return (k % n + offsets[k]) % n; }));
  const auto f = job.output(zeros<float>(n), {.relative = 1e-4});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    const Point own = p[i];
    float fx = 0, fy = 0, fz = 0;
    for (int k = 0; k < neighbours; ++k) {
      const Point other = p[l[k * n + i]];
      const float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z,
                  r2 = dx * dx + dy * dy + dz * dz + 1;
      if (r2 < 200) {
        const float inverse = 1 / r2, sixth = inverse * inverse * inverse,
                    force = inverse * sixth * (1.5F * sixth - 2);
        fx += dx * force, fy += dy * force, fz += dz * force;
      }
    }
    f[i] = fx + fy + fz;
  });
}

struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

void particle_structs(Job& job) {
  const int n = (1 << 23) / job.shrink();
  const auto raw = uniform<float>(n, 1, 2);
  const auto particles =
      tabulate<Particle>(n, [&](int i) { return Particle{raw[i], 1, 2, 0.5F, raw[i], 1, raw[i]}; });
  const auto p = job.output_as<float>(particles, {.relative = 1e-6});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    Particle own = p[i];
    own.vy -= 0.01F / own.mass, own.x += 0.01F * own.vx, own.y += 0.01F * own.vy,
        own.z += 0.01F * own.vz;
    if (own.y < 0) own.y = -own.y, own.vy = -own.vy;
    p[i] = own;
  });
}

/// Shares each particle among four cells. The order of the additions, and so their rounding,
/// varies.
void deposit(Job& job) {
  const int n = (1 << 24) / job.shrink(), s = 512;
  const auto px = job.input(uniform<float>(n, 0, s - 1));
  const auto py = job.input(uniform<float>(n + 1, 0, s - 1));
  const auto g = job.output(zeros<float>(s * s), {.relative = 1e-5});
  job.set_kernel(n, [=] BENCH_ON_DEVICE(int i) {
    const int x = int(px[i]), y = int(py[i]);
    const float u = px[i] - x, v = py[i] - y;
    add_to(g[y * s + x], (1 - u) * (1 - v)), add_to(g[y * s + x + 1], u * (1 - v));
    add_to(g[y * s + s + x], (1 - u) * v), add_to(g[y * s + s + x + 1], u * v);
  });
}

const Workloads workloads{
    {"lattice_boltzmann", "Lattice Boltzmann", lattice_boltzmann},
    {"heat_3d_doubles", "3D heat in doubles", heat_3d_doubles},
    {"lennard_jones", "Lennard-Jones forces", lennard_jones},
    {"particle_structs", "Particles as structs", particle_structs},
    {"deposit", "Deposit with atomics", deposit},
};

}  // namespace
}  // namespace bench::one_source
