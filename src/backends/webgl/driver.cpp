#include "backends/webgl/driver.hpp"

#include "backends/webgl/program.hpp"
#include "backends/webgl/queue.hpp"
#include "kiln/error.hpp"
#include "runtime/memory/host_memory.hpp"
#include "support/archive.hpp"
#include "targets/webgl/pipeline.hpp"

namespace kiln::webgl {
namespace {

/// A group is only a way to number threads, so it can be as large as on any other device.
constexpr int largest_group = 1024;

/// Later commands wait for it, as on WebGPU, so that a marker tells when a kernel is ready.
// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Job check_when_compiled(std::shared_ptr<Kernel> kernel) {
  co_await kernel->session.compiled(kernel->first());
  kernel->first().use();
}

class WebGlEngine final : public runtime::Engine {
 public:
  std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
    return std::make_unique<runtime::BlockMemory>(
        runtime::BlockPlace{session_.create_buffer(bytes)}, bytes);
  }

  bool keeps_pointers() const override { return false; }
  runtime::Packer* packer() override { return &session_; }

  std::unique_ptr<runtime::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<runtime::HostMemory>(bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override { return make_queue(session_); }

  std::unique_ptr<runtime::Memory> borrow_memory(runtime::NativePlace /*start*/,
                                                 std::size_t /*bytes*/) override {
    throw InvalidArgument("a WebGL context cannot share its textures with another");
  }

  std::unique_ptr<runtime::Queue> borrow_queue(void* /*native*/) override {
    throw InvalidArgument("WebGL has no queues to share");
  }

  runtime::GroupShape group_for(const runtime::Extent& /*extent*/) const override {
    return {1, 1, 1};
  }

#if !defined(__EMSCRIPTEN__)
  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    Target target = session_.limits().target;
    target.quirks = request.quirks;
    return runtime::share(compile(request.runner, request.kernel, target));
  }
#endif

  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& /*binary*/) override {
    const Session::Use use(session_);
    session_.check_alive();
    try {
      auto kernel =
          std::make_shared<Kernel>(session_, static_cast<const Code&>(code).plan, code.source);
      if (kernel->first().is_compiling()) {
        session_.submit(check_when_compiled(kernel));
      } else {
        kernel->first().use();
      }
      return std::make_unique<LoadedKernel>(std::move(kernel));
    } catch (const DeviceError&) {
      session_.check_alive();  // Nothing compiles in a lost context.
      throw;
    }
  }

  std::string identity() const override { return archived(session_.limits().target); }
  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }

  bool has_clock() const override { return false; }

 private:
  Session session_{open_gl()};
};

/// EGL's surfaceless platform, like a page, offers one device.
class WebGlDriver final : public runtime::Driver {
 public:
  runtime::Quirks possible_quirks() const override {
    return {.cuts_loops = true, .alters_halves = true};
  }

  std::vector<Device> devices() override {
    Session session(open_gl());
    const Session::Use use(session);
    std::vector missing{Feature::shared_memory, Feature::barriers, Feature::warps, Feature::atomics,
                        Feature::atomics_64};
    if (!session.gl().blends_floats()) missing.push_back(Feature::atomic_reductions);
    return {{Backend::webgl,
             0,
             {.name = session.gl().renderer(),
              .kind = session.limits().target.is_software ? DeviceKind::software : DeviceKind::gpu,
              .architecture = "GLSL ES 3.00",
              .driver = session.gl().version(),
              // WebGL does not tell how much there is in all.
              .memory_bytes = static_cast<std::int64_t>(session.limits().buffer_bytes()),
              .max_group_size = largest_group,
              .missing_features = std::move(missing)}}};
  }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    return std::make_unique<WebGlEngine>();
  }
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver() { return std::make_unique<WebGlDriver>(); }

}  // namespace kiln::webgl
