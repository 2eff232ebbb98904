#include "backends/webgl/log.hpp"

#include <algorithm>
#include <bit>

#include "backends/webgl/download.hpp"
#include "support/bits.hpp"

namespace kiln::webgl {

/// What an event's point does. Several points on one word either give the same, or are blended, or
/// are drawn in order.
enum class Log::Step : std::uint8_t {
  probe,        ///< Lands on the first texel.
  store,        ///< Its value.
  spread_word,  ///< The bytes of the word in `words`.
  spread_byte,  ///< The bytes of its value, if its mask has the byte that the operand numbers.
  join_bytes,   ///< The word whose bytes are in `words`.
  copy_word,    ///< The word in `words`.
  add_sums,     ///< The word in `words` plus the sums of bytes in `sums`.
  raise_high,   ///< The word in `words`, or the high half in `sums` if that is more.
  raise_low,    ///< The same for the low half.
  clear_sums,   ///< Zeros. From here on they are floats.
  offer_bytes,  ///< The bytes of its value.
  offer_high,   ///< The high half of its value.
  offer_low,    ///< The low half, if the high one is that of the word in `words`.
};

namespace {

/// Floats count exactly up to 2^24, which this many bytes cannot add up to.
constexpr std::uint32_t most_added_at_once = 1 << 16;

/// `part` is a Part less its count of texels, and `task` is the step, its operand and the size of
/// what is drawn to. Halves are compared after an xor with the operand, which makes any of the four
/// extremes an unsigned maximum.
constexpr std::string_view point_vertices = R"(
uniform usampler2DArray unit0;
uniform usampler2D unit1;
uniform sampler2D unit2;
uniform uvec4 part, task;
flat out uvec4 color;

uvec4 bytes_of(uint word) { return uvec4(word) >> uvec4(0u, 8u, 16u, 24u) & 255u; }
uint word_of(uvec4 bytes) { return bytes.x + (bytes.y << 8u) + (bytes.z << 16u) + (bytes.w << 24u); }

void main() {
  uint texel = part.y + uint(gl_VertexID) / part.w;
  uint slot = part.z + uint(gl_VertexID) % part.w;
  uvec4 event = texelFetch(unit0, ivec3(texel % 1024u, texel / 1024u, slot), 0);
  bool is_drawn = part.x == 0u ? event.x != 0u : event.x == part.x;
  ivec2 place = task.x == 0u ? ivec2(0) : texel_of(event.y);
  color = uvec4(event.z);
  if (is_drawn && task.x > 1u) {
    uvec4 old = texelFetch(unit1, place, 0);
    uvec4 sums = uvec4(texelFetch(unit2, place, 0));
    uint held = old.x ^ task.y, offered = event.z ^ task.y;
    switch (task.x) {
      case 2u: color = bytes_of(old.x); break;
      case 3u: color = bytes_of(event.z); is_drawn = (event.w >> task.y * 8u & 1u) != 0u; break;
      case 4u: color = uvec4(word_of(old)); break;
      case 5u: color = old; break;
      case 6u: color = uvec4(old.x + word_of(sums)); break;
      case 7u: color = uvec4(max(held, sums.x << 16u) ^ task.y); break;
      case 8u: color = uvec4(max(held, held & 0xffff0000u | sums.x) ^ task.y); break;
      case 9u: color = uvec4(0u); break;
      case 10u: color = bytes_of(event.z); break;
      case 11u: color = uvec4(offered >> 16u); break;
      default: color = uvec4(offered & 0xffffu); is_drawn = offered >> 16u == held >> 16u; break;
    }
  }
  vec2 position = (vec2(place) + 0.5) / vec2(task.zw) * 2.0 - 1.0;
  gl_Position = vec4(is_drawn ? position : vec2(4), 0, 1);
  gl_PointSize = 1.0;
}
)";
static_assert(log_width == 1024);

constexpr std::string_view integer_fragments = R"(
flat in uvec4 color;
out uvec4 result;
void main() { result = color; }
)";

constexpr std::string_view float_fragments = R"(
flat in uvec4 color;
out vec4 result;
void main() { result = vec4(color); }
)";

std::uint32_t as_unsigned_maximum(EventKind kind) {
  switch (kind) {
    case EventKind::umin: return 0xFFFF'FFFF;
    case EventKind::smin: return 0x7FFF'FFFF;
    case EventKind::smax: return 0x8000'0000;
    default: return 0;
  }
}

TextureShape like(const Texture& buffer, GLenum format) {
  return {format, buffer.shape.width, buffer.shape.height};
}

Rectangle rectangle_of(std::uint32_t first, std::uint32_t texels) {
  return {static_cast<GLint>(first % log_width), static_cast<GLint>(first / log_width),
          static_cast<GLsizei>(std::min(texels, log_width)),
          static_cast<GLsizei>(divide_rounding_up(texels, log_width))};
}

}  // namespace

Log::Log(Canvas& canvas, std::uint32_t slots, std::uint32_t most_texels)
    : canvas_(canvas),
      slots_(slots),
      events_(canvas.scratch({GL_RGBA32UI, log_width,
                              std::bit_ceil(divide_rounding_up(most_texels, log_width)), slots})) {}

void Log::draw(std::uint32_t passes, std::uint32_t texels_of_pass, bool reads_earlier) {
  texels_of_pass_ = texels_of_pass;
  texels_ = passes * texels_of_pass;
  if (!reads_earlier) {
    canvas_.attach(*events_, 0, slots_);
    return canvas_.fill(rectangle_of(0, texels_));
  }
  const Canvas::Scratch twin = canvas_.scratch(events_->shape);
  events_->bind(earlier_unit);
  events_->bind(spare_unit);
  for (std::uint32_t first = 0; first < texels_; first += texels_of_pass) {
    const Rectangle area = rectangle_of(first, texels_of_pass);
    canvas_.attach(*twin, 0, slots_);
    canvas_.fill(area);
    for (std::uint32_t slot = 0; slot < slots_; ++slot) {
      canvas_.attach(*twin, slot);
      canvas_.gl.glCopyTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, area.x, area.y,
                                     static_cast<GLint>(slot), area.x, area.y, area.width,
                                     area.height);
    }
  }
}

std::unique_ptr<Query> Log::ask_if_last_pass_is_full() {
  return ask_if_any({0, texels_ - texels_of_pass_, texels_of_pass_, slots_ - 1, 1});
}

std::unique_ptr<Query> Log::ask_if_any_is_in(std::optional<std::uint32_t> channel) {
  return ask_if_any({channel.value_or(0), 0, channel ? texels_ : 0, 0, slots_});
}

std::unique_ptr<Query> Log::ask_if_any(const Part& part) {
  auto query = std::make_unique<Query>(canvas_.gl);
  if (part.texels > 0) draw_points(part, Step::probe, *canvas_.scratch({}));
  query->end();
  return query;
}

void Log::apply(std::span<const Scatter::Channel> channels,
                std::span<const std::shared_ptr<TextureBlock>> buffers) {
  for (std::uint32_t buffer = 0; buffer < buffers.size(); ++buffer) {
    if (!buffers[buffer]) continue;
    const auto apply_channels = [&](const Part& part) {
      for (const Scatter::Channel& channel : channels) {
        if (channel.buffer == buffer) apply(channel, part, *buffers[buffer]->texture);
      }
    };
    if (std::ranges::count(channels, buffer, &Scatter::Channel::buffer) <= 1) {
      apply_channels({0, 0, texels_, 0, slots_});
      continue;
    }
    // Events of different kinds do not commute, so each thread has just one in a step.
    for (std::uint32_t first = 0; first < texels_; first += texels_of_pass_) {
      for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        apply_channels({0, first, texels_of_pass_, slot, 1});
      }
    }
  }
}

void Log::apply(const Scatter::Channel& channel, Part part, const Texture& buffer) {
  part.channel = channel_of(channel.buffer, channel.kind);
  if (channel.kind == EventKind::store) {
    return channel.has_masks ? store_bytes(part, buffer) : draw_points(part, Step::store, buffer);
  }
  const std::uint32_t end = part.first_texel + part.texels;
  const std::uint32_t batch =
      channel.kind == EventKind::add ? most_added_at_once / part.slots : end;
  for (; part.first_texel < end; part.first_texel += batch) {
    part.texels = std::min(batch, end - part.first_texel);
    reduce(part, channel.kind, buffer);
  }
}

/// A draw can leave out a channel of a texel, but no part of one.
void Log::store_bytes(const Part& part, const Texture& buffer) {
  const Canvas::Scratch bytes = canvas_.scratch(like(buffer, GL_RGBA8UI));
  draw_points(part, Step::spread_word, *bytes, &buffer);
  for (std::uint32_t byte = 0; byte < 4; ++byte) {
    canvas_.gl.glColorMask(byte == 0, byte == 1, byte == 2, byte == 3);
    draw_points(part, Step::spread_byte, *bytes, nullptr, nullptr, byte);
  }
  canvas_.gl.glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  draw_points(part, Step::join_bytes, buffer, bytes.get());
}

/// Only floats blend, so a word is combined in parts that a float holds exactly.
void Log::reduce(const Part& part, EventKind kind, const Texture& buffer) {
  Gl& gl = canvas_.gl;
  const Canvas::Scratch sums = canvas_.scratch(like(buffer, GL_RGBA32F));
  const Canvas::Scratch results = canvas_.scratch(like(buffer, GL_R32UI));
  const std::uint32_t flip = as_unsigned_maximum(kind);
  const auto combine = [&](Step offer, GLenum equation, Step take) {
    draw_points(part, Step::clear_sums, *sums);
    gl.glBlendEquation(equation);
    gl.glEnable(GL_BLEND);
    draw_points(part, offer, *sums, &buffer, nullptr, flip);
    gl.glDisable(GL_BLEND);
    draw_points(part, take, *results, &buffer, sums.get(), flip);
    draw_points(part, Step::copy_word, buffer, results.get());
  };
  if (kind == EventKind::add) return combine(Step::offer_bytes, GL_FUNC_ADD, Step::add_sums);
  combine(Step::offer_high, GL_MAX, Step::raise_high);
  combine(Step::offer_low, GL_MAX, Step::raise_low);
}

void Log::draw_points(const Part& part, Step step, const Texture& to, const Texture* words,
                      const Texture* sums, std::uint32_t operand) {
  Shader& shader = step >= Step::clear_sums
                       ? canvas_.use_shader("float points", float_fragments, point_vertices)
                       : canvas_.use_shader("points", integer_fragments, point_vertices);
  shader.set("part", {part.channel, part.first_texel, part.first_slot, part.slots});
  shader.set("task", {static_cast<std::uint32_t>(step), operand, to.shape.width, to.shape.height});
  events_->bind(0);
  (words != nullptr ? *words : canvas_.blank()).bind(1);
  (sums != nullptr ? *sums : canvas_.blank(GL_RGBA32F)).bind(2);
  canvas_.attach(to);
  canvas_.gl.glViewport(0, 0, static_cast<GLsizei>(to.shape.width),
                        static_cast<GLsizei>(to.shape.height));
  canvas_.gl.glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(part.texels * part.slots));
}

Job Log::read_stores(Session& session, std::uint32_t buffer, std::vector<Store>& stores) {
  const Download download(canvas_, *events_, rectangle_of(0, texels_));
  co_await session.catch_up();
  const std::vector<std::uint32_t> words = download.words();
  const std::size_t layer_words = words.size() / slots_;
  for (std::uint32_t thread = 0; thread < texels_of_pass_; ++thread) {
    for (std::size_t texel = thread; texel < texels_; texel += texels_of_pass_) {
      for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        const std::uint32_t* event = &words[slot * layer_words + texel * 4];
        if (event[0] == channel_of(buffer, EventKind::store))
          stores.push_back({event[1], event[2]});
      }
    }
  }
}

}  // namespace kiln::webgl
