// The GLSL that goes around a kernel's own functions. plan.hpp tells what it is for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::webgl::glsl {

/// What every shader starts with. It has `row_words`, and `fetch` for a word of a buffer.
std::string prelude(std::uint32_t row_words);

inline constexpr std::string_view bit_counts = R"(
uint count_ones(uint x) {
  x -= x >> 1u & 0x55555555u;
  x = (x & 0x33333333u) + (x >> 2u & 0x33333333u);
  return ((x + (x >> 4u)) & 0x0f0f0f0fu) * 0x01010101u >> 24u;
}

uint leading_zeros(uint x) {
  x |= x >> 1u; x |= x >> 2u; x |= x >> 4u; x |= x >> 8u;
  return count_ones(~(x | x >> 16u));
}
)";

/// `place` is a footprint's strides and first word, `extent.w` its buffer, and `rows` the row that
/// the draw starts at and whether unit 0 has the words that the draw replaces.
inline constexpr std::string_view gather_head = R"(
uniform usampler2D unit0;
uniform uvec4 place, extent, rows;
out uint result;
uvec3 thread;
uint own_word;
bool has_stored;

void store(uint buffer_index, uint index, uint value) {
  if (buffer_index == extent.w && index == own_word) { result = value; has_stored = true; }
}
)";

/// Expects `rank`, and `kernel()`.
inline constexpr std::string_view gather_main = R"(
void main() {
  own_word = (uint(gl_FragCoord.y) + rows.x) * row_words + uint(gl_FragCoord.x);
  thread = uvec3(own_word - place.w, 0u, 0u);
  if (rank > 2) { thread.z = thread.x / place.z; thread.x -= thread.z * place.z; }
  if (rank > 1) { thread.y = thread.x / place.y; thread.x -= thread.y * place.y; }
  if (place.x != 1u) thread.x /= place.x;
  has_stored = false;
  if (thread.x < extent.x && (rank < 2 || thread.y < extent.y) && (rank < 3 || thread.z < extent.z)) {
    kernel();
  }
  if (has_stored) return;
  if (rows.y == 0u) discard;
  result = fetch(unit0, own_word);
}
)";

inline constexpr std::string_view one_pass = R"(
uniform uvec4 chunk;
const uint first_event = 0u;
uint pass_of(uint texel) { return 0u; }
)";

inline constexpr std::string_view many_passes = R"(
uniform uvec4 chunk;
uint first_event;
uint pass_of(uint texel) { first_event = texel / chunk.z * slot_count; return texel / chunk.z; }
)";

/// Expects `slot_count`, `buffer_count`, `log_width` and one of those two. `chunk` is its first
/// thread, its threads, and the texels that a pass takes in the log. What a
/// thread does once `events` has reached `limit` goes nowhere.
inline constexpr std::string_view scatter_head = R"(
uniform uvec4 extent;
layout(location = 0) out uvec4 results[slot_count];
uvec3 thread;
uint number, events, limit, kept;
uvec4 slots[slot_count];
uint lowest[buffer_count], highest[buffer_count];

uint slot_of(uint event) { return min(event - first_event, slot_count - 1u); }

void record(uint channel, uint index, uint value, uint mask) {
  if (events >= first_event && events < limit) {
    slots[slot_of(events)] = uvec4(channel, index, value, mask);
  }
  ++events;
  lowest[channel / 8u - 1u] = min(lowest[channel / 8u - 1u], index);
  highest[channel / 8u - 1u] = max(highest[channel / 8u - 1u], index);
}

void start() {
  events = 0u;
  limit = first_event + slot_count;
  for (uint at = 0u; at < buffer_count; ++at) { lowest[at] = ~0u; highest[at] = 0u; }
}
)";

inline constexpr std::string_view events_of_one_pass = R"(
uvec4 recorded(uint event) { return slots[slot_of(event)]; }
)";

inline constexpr std::string_view events_of_all_passes = R"(
uniform usampler2DArray unit0;

uvec4 recorded(uint event) {
  if (event >= first_event) return slots[slot_of(event)];
  uint texel = event / slot_count * chunk.z + number;
  return texelFetch(unit0, ivec3(texel % log_width, texel / log_width, event % slot_count), 0);
}
)";

/// Expects `recorded`. A load that may see a store of the thread's own is an event too, and stops
/// the thread. `answer` then goes through the log, and the thread runs again. Drivers inline every
/// call, so that search must not be in each load.
inline constexpr std::string_view own_stores = R"(
uint answered;
bool is_asking;

uint with_own_stores(uint buffer_index, uint index, uint word) {
  if (index < lowest[buffer_index] || index > highest[buffer_index] || events >= limit) return word;
  if (events < answered) return recorded(events++).z;
  record((buffer_index + 1u) * 8u + 6u, index, word, 0u);
  limit = events;
  is_asking = true;
  return word;
}

void answer() {
  uvec4 load = slots[slot_of(limit - 1u)];
  for (uint at = 0u; at + 1u < limit; ++at) {
    uvec4 event = recorded(at);
    uint kind = event.y == load.y ? event.x - (load.x - 6u) : 8u;
    if (kind == 0u) load.z = load.z & ~event.w | event.z;
    if (kind == 1u) load.z += event.z;
    if (kind == 2u) load.z = min(load.z, event.z);
    if (kind == 3u) load.z = max(load.z, event.z);
    if (kind == 4u) load.z = uint(min(int(load.z), int(event.z)));
    if (kind == 5u) load.z = uint(max(int(load.z), int(event.z)));
  }
  slots[slot_of(limit - 1u)] = load;
  answered = limit;
}
)";

inline constexpr std::string_view run_once = R"(
void run() { start(); kernel(); }
)";

/// Expects `cuts_loops`. The kernel's own test for that can tell nothing if the last run is cut.
inline constexpr std::string_view run_until_answered = R"(
void run() {
  answered = first_event;
  for (;;) {
    is_asking = false;
    start();
    kernel();
    if (!is_asking) break;
    answer();
  }
  uint probe = 1u;
  for (uint at = 0u; cuts_loops && at < extent.w + 3u; ++at) probe = probe * probe + 1u;
  if (cuts_loops && probe != 26u) slots[0] = uvec4(1u);
}
)";

/// Expects `rank`, `pass_of(texel)`, which also sets `first_event`, `run()` and `give_results()`.
inline constexpr std::string_view scatter_main = R"(
void main() {
  uint texel = uint(gl_FragCoord.y) * log_width + uint(gl_FragCoord.x);
  number = texel - pass_of(texel) * chunk.z;
  thread = uvec3(chunk.x + number, 0u, 0u);
  if (rank > 1) { thread.y = thread.x / extent.x; thread.x -= thread.y * extent.x; }
  if (rank > 2) { thread.z = thread.y / extent.y; thread.y -= thread.z * extent.y; }
  for (uint at = 0u; at < slot_count; ++at) slots[at] = uvec4(0u);
  if (number < chunk.y) run();
  give_results();
}
)";

}  // namespace kiln::webgl::glsl
