// Builds the path tracer's bounding volume hierarchy, on the host.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "../kernels/path_tracing.hpp"

namespace gallery::path_tracing {

inline Box joined(const Box& a, const Box& b) { return {min(a.low, b.low), max(a.high, b.high)}; }

inline float half_area(const Box& box) {
  const Vec3 size = box.high - box.low;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

/// Cuts the leaves' centres into equal slices along one axis.
struct Slicer {
  static constexpr int count = 12;

  float Vec3::* axis = &Vec3::x;
  Box bounds;

  int slice_of(const Node& leaf) const {
    const float centre = (leaf.box.low.*axis + leaf.box.high.*axis) / 2;
    const float share = (centre - bounds.low.*axis) / (bounds.high.*axis - bounds.low.*axis);
    return std::min(static_cast<int>(share * count), count - 1);
  }
};

/// Reorders the leaves into the two parts that rays are least likely to enter, by their surface
/// areas, and gives the size of the first.
inline std::size_t split(std::span<Node> leaves, const Box& bounds) {
  struct Part {
    Box box;
    int count = 0;

    Part with(const Part& other) const { return {joined(box, other.box), count + other.count}; }
    float cost() const { return half_area(box) * static_cast<float>(count); }
  };

  Slicer best_slicer;
  int best_cut = 0;
  float best_cost = 1e30f;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const Slicer slicer{axis, bounds};
    std::array<Part, Slicer::count> slices;
    for (const Node& leaf : leaves) {
      Part& slice = slices[slicer.slice_of(leaf)];
      slice = slice.with({leaf.box, 1});
    }
    std::array<Part, Slicer::count + 1> from;
    for (int cut = Slicer::count - 1; cut > 0; --cut) from[cut] = from[cut + 1].with(slices[cut]);
    Part before;
    for (int cut = 1; cut < Slicer::count; ++cut) {
      before = before.with(slices[cut - 1]);
      if (before.count == 0 || from[cut].count == 0) continue;
      if (const float cost = before.cost() + from[cut].cost(); cost < best_cost) {
        best_slicer = slicer;
        best_cut = cut;
        best_cost = cost;
      }
    }
  }
  if (best_cut == 0) return leaves.size() / 2;
  const auto is_before = [&](const Node& leaf) { return best_slicer.slice_of(leaf) < best_cut; };
  return std::partition(leaves.begin(), leaves.end(), is_before) - leaves.begin();
}

inline void append_subtree(std::span<Node> leaves, std::vector<Node>& nodes) {
  const std::size_t root = nodes.size();
  if (leaves.size() == 1) {
    nodes.push_back(leaves.front());
  } else {
    Box bounds;
    for (const Node& leaf : leaves) bounds = joined(bounds, leaf.box);
    nodes.push_back({.box = bounds});
    const std::size_t middle = split(leaves, bounds);
    append_subtree(leaves.first(middle), nodes);
    append_subtree(leaves.subspan(middle), nodes);
  }
  nodes[root].skip = static_cast<int>(nodes.size());
}

inline std::vector<Node> build_hierarchy(std::span<const Triangle> triangles) {
  // Without a margin, rounding would let rays slip past a flat box.
  constexpr Vec3 margin{1e-4f, 1e-4f, 1e-4f};
  std::vector<Node> leaves;
  for (const Triangle& triangle : triangles) {
    const Box box{min(min(triangle.a, triangle.b), triangle.c) - margin,
                  max(max(triangle.a, triangle.b), triangle.c) + margin};
    leaves.push_back({.box = box, .triangle = static_cast<int>(leaves.size())});
  }
  std::vector<Node> nodes;
  if (!leaves.empty()) append_subtree(leaves, nodes);
  return nodes;
}

}  // namespace gallery::path_tracing
