#include "backends/webgl/session.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "backends/webgl/transfers.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {
namespace {

/// With the tallest textures, this gives buffers of 1 GiB.
constexpr std::uint32_t widest_row = 8192;
constexpr std::uint32_t most_rows = 32768;

/// Of a fragment shader's uniform vectors.
constexpr std::uint32_t reserved_vectors = 24;

/// A tiled GPU has room for only so many bits of a pixel, which may be fewer than all its outputs
/// take in the log. It would then draw nothing.
std::uint32_t outputs_that_fit(Gl& gl, const Target& target) {
  Canvas canvas(gl, target);
  const Texture log(gl, {GL_RGBA32UI, 1, 1, target.outputs});
  std::uint32_t count = target.outputs;
  for (; count > 1; count /= 2) {
    canvas.attach(log, 0, count);
    if (gl.glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) break;
  }
  return count;
}

bool is_software(std::string_view renderer) {
  for (const std::string_view name : {"llvmpipe", "softpipe", "SwiftShader", "Basic Render"}) {
    if (renderer.find(name) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

TextureBlock::TextureBlock(Session& session, Canvas::Scratch its_texture, std::uint64_t its_bytes)
    : Block(session, this, its_bytes, false), texture(std::move(its_texture)), session_(session) {}

TextureBlock::~TextureBlock() {
  const Session::Use use(session_);
  session_.canvas().forget_scratch(texture->shape);
  texture.reset();
}

Limits Limits::of(Gl& gl) {
  const auto limit = [&](GLenum name) {
    std::array<GLint, 2> values{};
    gl.glGetIntegerv(name, values.data());
    return static_cast<std::uint32_t>(values[0]);
  };
  const std::uint32_t side = std::min(limit(GL_MAX_TEXTURE_SIZE), limit(GL_MAX_VIEWPORT_DIMS));
  const std::uint32_t vectors = std::min(limit(GL_MAX_FRAGMENT_UNIFORM_VECTORS), 1024U);
  return {{.row_words = std::bit_floor(std::min(side, widest_row)),
           .outputs = std::min(
               {limit(GL_MAX_DRAW_BUFFERS), limit(GL_MAX_COLOR_ATTACHMENTS), most_outputs}),
           .argument_bytes = (vectors - reserved_vectors) * 16,
           .is_software = is_software(gl.renderer())},
          std::min(side, most_rows),
          std::min(limit(GL_MAX_TEXTURE_IMAGE_UNITS), spare_unit)};
}

Session::Use::Use(Session& session) : session_(session), lock_(session.lock()) {
  if (session_.uses_++ == 0) session_.gl_->enter();
}

Session::Use::~Use() {
  if (--session_.uses_ == 0) session_.gl_->leave();
}

Session::Session(std::unique_ptr<Gl> gl) : gl_(std::move(gl)) {
  const Use use(*this);
  limits_ = Limits::of(*gl_);
  gl_->blends_floats();  // In a page, this turns the extensions on.
  check_alive();
  limits_.target.outputs = outputs_that_fit(*gl_, limits_.target);
  canvas_ = std::make_unique<Canvas>(*gl_, limits_.target);
}

Session::~Session() {
  const Use use(*this);
  jobs_.clear();
  canvas_.reset();
}

std::shared_ptr<TextureBlock> Session::create_buffer(std::uint64_t bytes) {
  if (bytes > limits_.buffer_bytes()) {
    throw OutOfMemory(
        format("cannot allocate {} bytes: the limit for one buffer on this WebGL device is {}. "
               "Split the data among several buffers",
               bytes, limits_.buffer_bytes()));
  }
  const Use use(*this);
  check_alive();
  const std::uint64_t words = divide_rounding_up<std::uint64_t>(bytes, 4);
  return std::make_shared<TextureBlock>(
      *this, std::make_shared<Texture>(*gl_, canvas_->shape_for(words)), words * 4);
}

void Session::check_alive() {
  if (!gl_->is_lost()) return;
  throw DeviceLost(
      "the WebGL context was lost, and its buffers with it. Create a new accelerator, and upload "
      "the data again");
}

void Session::submit(Job job) {
  check_alive();
  jobs_.push_back(std::move(job));
  if (jobs_.size() == 1) advance();  // Otherwise the first is waiting, and will be polled.
}

bool Session::advance() {
  if (gl_->is_lost()) {
    jobs_.clear();
    return false;
  }
  while (!jobs_.empty() && jobs_.front().advance()) {
    if (const std::exception_ptr& error = jobs_.front().error()) errors_.push_back(error);
    jobs_.pop_front();
  }
  return true;
}

Job Session::catch_up() {
  const std::unique_ptr<std::remove_pointer_t<GLsync>, decltype(gl_->glDeleteSync)> fence(
      gl_->glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), gl_->glDeleteSync);
  gl_->await_device();
  while (gl_->glClientWaitSync(fence.get(), 0, 0) == GL_TIMEOUT_EXPIRED) {
    gl_->await_device();
    co_await Job::later;
  }
}

Job Session::compiled(const Shader& shader) {
  while (shader.is_compiling()) {
    gl_->await_device();
    co_await Job::later;
  }
}

std::size_t Session::most_blocks(std::size_t /*argument_bytes*/) const {
  return limits_.texture_units - first_buffer_unit;
}

std::shared_ptr<runtime::Block> Session::create_block(std::uint64_t bytes) {
  return create_buffer(bytes);
}

void Session::copy(const runtime::BlockPlace& to, const runtime::BlockPlace& from,
                   std::uint64_t bytes) {
  const Use use(*this);
  submit(copy_runs(*this, to, from, {static_cast<std::size_t>(bytes)}));
}

}  // namespace kiln::webgl
