// WebGL 2, through Emscripten's own bindings, on a canvas that the page never sees.
#include <array>

#include "backends/webgl/gl.hpp"
#include "kiln/error.hpp"
#include "runtime/tasks/browser/page.hpp"

extern "C" {
// From webgl.js.
int kiln_webgl_open();
void kiln_webgl_close(int context);
int kiln_webgl_make_current(int context);
void kiln_webgl_renderer(char* to, std::size_t room);
bool kiln_webgl_blends_floats();
bool kiln_webgl_is_lost();
bool kiln_webgl_is_linking(GLuint program);
void kiln_webgl_wake_soon();

// From Emscripten.
// NOLINTNEXTLINE(readability-identifier-naming)
void glGetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, void* data);
}

namespace kiln::webgl {
namespace {

class PageContext final : public Gl {
 public:
  PageContext() : handle_(kiln_webgl_open()) {
    if (handle_ == 0) throw BackendUnavailable("this browser has no WebGL 2, or has it turned off");
#define KILN_BIND(name) name = &::name;
    KILN_GL_FUNCTIONS(KILN_BIND)
#undef KILN_BIND
  }
  PageContext(const PageContext&) = delete;
  PageContext& operator=(const PageContext&) = delete;
  ~PageContext() override { kiln_webgl_close(handle_); }

  void enter() override { outer_ = kiln_webgl_make_current(handle_); }
  void leave() override { kiln_webgl_make_current(outer_); }

  std::string version() const override { return "WebGL 2"; }

  std::string renderer() const override {
    std::array<char, 256> name{};
    kiln_webgl_renderer(name.data(), name.size());
    return name.data();
  }

  bool blends_floats() const override { return kiln_webgl_blends_floats(); }
  bool is_lost() const override { return kiln_webgl_is_lost(); }
  bool is_linking(GLuint program) const override { return kiln_webgl_is_linking(program); }

  void await_device() override {
    glFlush();
    kiln_webgl_wake_soon();
  }

  void block_until(const std::function<bool()>& is_done) override {
    runtime::browser::block_until(is_done);
  }

  void read_pack_buffer(std::span<std::byte> to) override {
    glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, std::ssize(to), to.data());
  }

 private:
  int handle_;
  int outer_ = 0;
};

}  // namespace

std::unique_ptr<Gl> open_gl() { return std::make_unique<PageContext>(); }

}  // namespace kiln::webgl
