#include "backends/webgl/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "backends/webgl/download.hpp"
#include "support/bits.hpp"

namespace kiln::webgl {
namespace {

using runtime::Runs;

constexpr std::uint64_t word_bytes = 4;

/// The most that is read back at a time, which bounds the memory that it takes.
constexpr std::uint64_t most_words_read = 1 << 24;

/// `to` and `from` are an offset and a pitch in bytes. `runs` is their bytes, their count, the row
/// that the draw starts at, and a mask for what is copied.
constexpr std::string_view copy_fragments = R"(
uniform usampler2D unit0;
uniform usampler2D unit1;
uniform uvec4 to, from, runs;
out uint result;

void main() {
  uint word = (uint(gl_FragCoord.y) + runs.z) * row_words + uint(gl_FragCoord.x);
  uint start = word * 4u - to.x;
  if (runs.y == 1u && start < runs.x && runs.x - start >= 4u && (from.x + start) % 4u == 0u) {
    result = fetch(unit1, (from.x + start) / 4u) & runs.w;
    return;
  }
  result = fetch(unit0, word);
  for (uint byte_index = 0u; byte_index < 4u; ++byte_index) {
    uint run = (start + byte_index) / to.y;
    uint within = start + byte_index - run * to.y;
    if (run >= runs.y || within >= runs.x) continue;
    uint source = from.x + run * from.y + within;
    uint bits = (fetch(unit1, source / 4u) & runs.w) >> source % 4u * 8u & 255u;
    result = result & ~(255u << byte_index * 8u) | bits << byte_index * 8u;
  }
}
)";

Span words_of(std::uint64_t offset, std::size_t pitch, const Runs& runs) {
  return {offset / word_bytes,
          divide_rounding_up(offset + (runs.count - 1) * pitch + runs.bytes, word_bytes)};
}

/// Copies zeros if `from` is null.
void draw_copy(Canvas& canvas, const Place& to, const Texture* from, std::uint64_t from_offset,
               const Runs& runs) {
  const auto word = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
  Canvas::Redrawn redrawn =
      canvas.redraw(*to.block->texture, canvas.around(words_of(to.offset, runs.to_pitch, runs)));
  Shader& shader = canvas.use_shader("copy", copy_fragments);
  shader.set("to", {word(to.offset), word(runs.count == 1 ? runs.bytes : runs.to_pitch), 0, 0});
  shader.set("from", {word(from_offset), word(runs.from_pitch), 0, 0});
  shader.set("runs", {word(runs.bytes), word(runs.count), word(redrawn.area.y), from ? ~0U : 0});
  (from != nullptr ? *from : canvas.blank()).bind(1);
  to.block->texture->bind(0);
  canvas.fill(redrawn.area_in_spare());
  canvas.commit(to.block->texture, std::move(redrawn));
}

bool is_whole_words(const Place& place, const Runs& runs) {
  return runs.count == 1 && place.offset % word_bytes == 0 && runs.bytes % word_bytes == 0;
}

Job write_words(Session& session, Place to, std::vector<std::uint32_t> words, Runs runs) {
  Canvas& canvas = session.canvas();
  if (is_whole_words(to, runs)) {
    upload(canvas, *to.block->texture, to.offset / word_bytes, words);
    co_return;
  }
  const Canvas::Scratch staged = canvas.scratch(canvas.shape_for(words.size()));
  upload(canvas, *staged, 0, words);
  draw_copy(canvas, to, staged.get(), 0, {runs.bytes, runs.count, runs.to_pitch, runs.bytes});
}

/// Copies what `held` has of the runs. Offsets are in the buffer.
void deliver(std::byte* to, std::uint64_t offset, const Runs& runs, std::span<const std::byte> held,
             std::uint64_t held_offset) {
  for (std::size_t run = 0; run < runs.count; ++run) {
    const std::uint64_t start = offset + run * runs.from_pitch;
    const std::uint64_t first = std::max(start, held_offset);
    const std::uint64_t end = std::min(start + runs.bytes, held_offset + held.size());
    if (first >= end) continue;
    std::memcpy(to + run * runs.to_pitch + (first - start), &held[first - held_offset],
                end - first);
  }
}

}  // namespace

void upload(Canvas& canvas, const Texture& to, std::uint64_t first_word,
            std::span<const std::uint32_t> words) {
  const std::uint64_t row = canvas.target.row_words;
  to.bind(spare_unit);
  while (!words.empty()) {
    // The rest of a row, whole rows, and the start of one.
    const bool is_whole_rows = first_word % row == 0 && words.size() >= row;
    const std::size_t count = is_whole_rows
                                  ? words.size() / row * row
                                  : std::min<std::uint64_t>(words.size(), row - first_word % row);
    const auto [x, y, width, height] = canvas.around({first_word, first_word + count});
    canvas.gl.glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, GL_RED_INTEGER,
                              GL_UNSIGNED_INT, words.data());
    first_word += count;
    words = words.subspan(count);
  }
}

void submit_write(Session& session, const Place& to, const std::byte* from, const Runs& runs) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(from) % word_bytes == 0;
  if (session.is_idle() && is_aligned && is_whole_words(to, runs)) {
    session.check_alive();
    return upload(session.canvas(), *to.block->texture, to.offset / word_bytes,
                  {reinterpret_cast<const std::uint32_t*>(from), runs.bytes / 4});
  }
  std::vector<std::uint32_t> words(divide_rounding_up<std::size_t>(runs.bytes * runs.count, 4));
  for (std::size_t run = 0; run < runs.count; ++run) {
    std::memcpy(reinterpret_cast<std::byte*>(words.data()) + run * runs.bytes,
                from + run * runs.from_pitch, runs.bytes);
  }
  session.submit(write_words(session, to, std::move(words), runs));
}

Job copy_runs(Session& session, Place to, Place from, Runs runs) {
  draw_copy(session.canvas(), to, from.block->texture.get(), from.offset, runs);
  co_return;
}

Job zero_bytes(Session& session, Place place, std::size_t bytes) {
  draw_copy(session.canvas(), place, nullptr, place.offset, {bytes});
  co_return;
}

Job read_runs(Session& session, std::byte* to, Place from, Runs runs) {
  Canvas& canvas = session.canvas();
  const Span all = words_of(from.offset, runs.from_pitch, runs);
  for (std::uint64_t first = all.first; first < all.end; first += most_words_read) {
    const Rectangle area = canvas.around({first, std::min(first + most_words_read, all.end)});
    const Download download(canvas, *from.block->texture, area);
    co_await session.catch_up();
    const std::vector<std::uint32_t> words = download.words();
    session.check_alive();  // A lost context leaves zeros.
    deliver(to, from.offset, runs, std::as_bytes(std::span(words)),
            (std::uint64_t{canvas.target.row_words} * area.y + area.x) * word_bytes);
  }
}

}  // namespace kiln::webgl
