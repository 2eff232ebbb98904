// Nested, over-aligned and tail-padded structs copied, passed and returned by value.
#pragma once

#include <cstdint>

namespace padded_struct_by_value {

struct Vec3 {
  float x, y, z;
};

struct Base {
  std::uint64_t id = 0;
  std::uint8_t layer = 0;
};

struct Body : Base {
  bool active = false;
  Vec3 position{};
  std::int16_t charge[3] = {};
  alignas(16) std::uint32_t mask = 0;
  std::int8_t spin = 0;
};

[[gnu::noinline]] inline Body advance(Body body, std::uint32_t word) {
  body.id = body.id * 0x10001u + word;
  body.layer = static_cast<std::uint8_t>(body.layer + (word >> 24));
  body.active = !body.active;
  body.position = {body.position.y, body.position.z,
                   body.position.x + static_cast<float>(word & 255u)};
  body.charge[word % 3u] = static_cast<std::int16_t>(word >> 7);
  body.mask ^= word;
  body.spin = static_cast<std::int8_t>(word >> 3);
  return body;
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Body bodies[3];
  for (std::uint32_t n = 0; n < 6; ++n) {
    const std::uint32_t word = data[(i + n) & 1023u];
    bodies[(i + n) % 3u] = advance(bodies[(word >> 12) % 3u], word);
  }
  static_cast<Base&>(bodies[i % 3u]) = bodies[(i + 1u) % 3u];

  std::uint64_t total = i;
  for (const Body& body : bodies) {
    const float weighted = body.position.x + 2.0f * body.position.y + 4.0f * body.position.z;
    const std::int32_t narrow = body.charge[0] - body.charge[1] + 2 * body.charge[2] + body.spin;
    total = total * 8191u + body.id + body.layer + (body.active ? body.mask : ~body.mask);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the cast is what is tested.
    total += static_cast<std::uint32_t>(weighted + 0.5f) + static_cast<std::uint32_t>(narrow);
  }
  return total;
}

}  // namespace padded_struct_by_value
