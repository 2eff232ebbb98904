// std::optional results and std::variant assignment, get_if and visit across differently sized
// types.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

namespace std_optional_variant {

struct Move {
  std::int16_t dx, dy;
};
struct Stop {};
using Command = std::variant<Stop, std::uint8_t, Move, std::uint64_t>;

inline std::optional<Command> decode(std::uint32_t word) {
  switch (word % 5u) {
    case 0: return Command{Stop{}};
    case 1: return Command{static_cast<std::uint8_t>(word >> 8)};
    case 2:
      return Command{
          Move{static_cast<std::int16_t>(word >> 3), static_cast<std::int16_t>(word >> 16)}};
    case 3: return Command{std::uint64_t{word} << 21};
    default: return std::nullopt;
  }
}

struct Cost {
  std::uint64_t operator()(Stop) const { return 1; }
  std::uint64_t operator()(std::uint8_t level) const { return level * 3u; }
  std::uint64_t operator()(Move move) const {
    return static_cast<std::uint64_t>(std::int64_t{move.dx} * move.dy);
  }
  std::uint64_t operator()(std::uint64_t ticks) const { return ticks; }
};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Command current;
  std::optional<std::int16_t> leftmost;
  std::uint64_t total = i;
  for (std::uint32_t n = 0; n < 6; ++n) {
    if (const auto next = decode(data[(i + n * 9u) & 1023u])) current = *next;
    if (Move* move = std::get_if<Move>(&current)) {
      if (!leftmost || move->dx < *leftmost) leftmost = move->dx;
      move->dy = static_cast<std::int16_t>(move->dy / 2);
    } else if (std::holds_alternative<Stop>(current)) {
      leftmost.reset();
    }
    total = total * 769u + std::visit(Cost{}, current) + current.index();
  }
  return total + static_cast<std::uint16_t>(leftmost.value_or(std::int16_t{-5}));
}

}  // namespace std_optional_variant
