// Counts each particle's neighbours. The particles are sorted into the cells of a grid, so that
// each need look only at the nine cells around it.
#include <algorithm>
#include <cstdio>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <vector>

constexpr int reach = 100;  // Also the side of a cell.
constexpr int cells_across = 20;
constexpr int cell_count = cells_across * cells_across;

struct Particle {
  int x, y;
};

int cell_of(Particle particle) { return particle.y / reach * cells_across + particle.x / reach; }

bool are_near(Particle a, Particle b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < reach * reach;
}

void place(kiln::Index1D i, kiln::View<Particle> particles) {
  kiln::Random random(1, i);
  particles[i] = {random.integer(0, reach * cells_across - 1),
                  random.integer(0, reach * cells_across - 1)};
}

/// Cell c has the particles from `starts[c]` up to `starts[c + 1]`, so a row of cells has one
/// range.
void count_neighbours(kiln::Index1D i, kiln::View<const Particle> particles,
                      kiln::View<const int> starts, kiln::View<int> counts) {
  const Particle own = particles[i];
  const int column = own.x / reach, row = own.y / reach;
  int count = 0;
  for (int y = std::max(row - 1, 0); y < std::min(row + 2, cells_across); ++y) {
    const int first = starts[y * cells_across + std::max(column - 1, 0)];
    const int end = starts[y * cells_across + std::min(column + 2, cells_across)];
    for (int other = first; other < end; ++other)
      count += other != i && are_near(own, particles[other]);
  }
  counts[i] = count;
}

int main() {
  constexpr int n = 3000;
  kiln::Accelerator gpu = kiln::Context().create_accelerator();
  auto particles = gpu.allocate<Particle>(n);
  gpu.launch<place>(n, particles);

  auto cells = gpu.allocate<int>(n);
  kiln::transform(gpu, particles, cells, [](Particle particle) { return cell_of(particle); });
  kiln::sort_by_key(gpu, cells, particles);
  auto starts = gpu.allocate<int>(cell_count + 1);
  kiln::histogram(gpu, cells, starts);
  kiln::exclusive_scan(gpu, starts, starts);

  auto counts = gpu.allocate<int>(n);
  gpu.launch<count_neighbours>(n, particles, starts, counts);
  auto in_each_cell = gpu.allocate<int>(cell_count);
  kiln::reduce_segments(gpu, counts, starts, in_each_cell);
  const auto busiest = kiln::max_element(gpu, in_each_cell);

  // The same from every pair.
  const std::vector<Particle> all = particles.download();
  std::vector<int> expected, by_cell(cell_count);
  for (const Particle own : all) {
    const auto is_near = [&](Particle other) { return are_near(own, other); };
    expected.push_back(static_cast<int>(std::ranges::count_if(all, is_near)) - 1);
    by_cell[cell_of(own)] += expected.back();
  }
  const bool is_right = counts.download() == expected &&
                        busiest == std::ranges::max_element(by_cell) - by_cell.begin();
  std::puts(is_right ? "all found" : "wrong");  // Prints: all found
  return is_right ? 0 : 1;
}
