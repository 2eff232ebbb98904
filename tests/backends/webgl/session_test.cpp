// The WebGL driver, over a real context whose calls are counted.
#include "backends/webgl/session.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <utility>

#include "backends/engine_test.hpp"
#include "backends/webgl/program.hpp"
#include "backends/webgl/queue.hpp"
#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/format.hpp"
#include "targets/webgl/pipeline.hpp"

namespace kiln::webgl {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class WatchedGl final : public Gl {
 public:
  WatchedGl() {
#define KILN_COPY(name) name = real_->name;
    KILN_GL_FUNCTIONS(KILN_COPY)
#undef KILN_COPY
    latest = this;
    glDrawArrays = [](GLenum mode, GLint first, GLsizei count) {
      ++latest->draws;
      latest->real_->glDrawArrays(mode, first, count);
    };
    glReadPixels = [](GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                      void* to) {
      ++latest->reads;
      latest->real_->glReadPixels(x, y, width, height, format, type, to);
    };
  }

  void enter() override { real_->enter(); }
  void leave() override { real_->leave(); }
  std::string renderer() const override { return real_->renderer(); }
  std::string version() const override { return real_->version(); }
  bool blends_floats() const override { return real_->blends_floats(); }
  bool is_lost() const override { return has_been_lost; }
  void await_device() override { real_->await_device(); }
  void block_until(const std::function<bool()>& is_done) override { real_->block_until(is_done); }
  void read_pack_buffer(std::span<std::byte> to) override { real_->read_pack_buffer(to); }

  Gl& real() const { return *real_; }

  static inline WatchedGl* latest = nullptr;
  int draws = 0;
  int reads = 0;
  bool has_been_lost = false;

 private:
  std::unique_ptr<Gl> real_ = open_gl();
};

class WebGl : public ::testing::Test {
 protected:
  static constexpr int count = 40'000;

  void SetUp() override {
    try {
      session.emplace(std::make_unique<WatchedGl>());
    } catch (const BackendUnavailable& error) {
      ASSERT_NE(os::environment_variable("CI"), "true") << error.what();
      GTEST_SKIP() << error.what();
    }
    memory.emplace(runtime::BlockPlace{session->create_buffer(count * sizeof(int))},
                   count * sizeof(int));
    queue = make_queue(*session);
    queue->zero(*memory, 0, count * sizeof(int));
    gl().draws = 0;
  }

  static WatchedGl& gl() { return *WatchedGl::latest; }

  /// Adds one to the word that `%index` numbers, given the thread's `%i`.
  void increment(std::string_view index, int launches) {
    const testing::TestKernel code(testing::kernel_module(format(R"(
      %i: i32 = launch_index x
      %index: i32 = {}
      %wide: i64 = sext %index
      %bytes: i64 = shl %wide, i32 2
      %word: ptr = offset %data, %bytes
      %old: i32 = load %word [align 4]
      %new: i32 = add %old, i32 1
      store %word, %new [align 4]
      ret)",
                                                                 index)));
    const LoadedKernel loaded = load(code);
    testing::Words arguments((code.header_offset + sizeof(LaunchHeader)) / 8);
    arguments[0] = memory->address();
    for (int launch = 0; launch < launches; ++launch) {
      queue->launch({loaded,
                     {count, 1, 1},
                     code.group,
                     std::as_writable_bytes(std::span(arguments)),
                     code.header_offset});
    }
    queue->wait();
  }

  LoadedKernel load(const testing::TestKernel& kernel) {
    const Code code = kernel.compiled_for(session->limits().target);
    const Session::Use use(*session);
    return LoadedKernel(std::make_shared<Kernel>(*session, code.plan, code.source));
  }

  std::vector<int> contents() {
    std::vector<int> words(count);
    queue->read(reinterpret_cast<std::byte*>(words.data()), *memory, 0, {count * sizeof(int)});
    queue->wait();
    return words;
  }

  std::optional<Session> session;
  std::optional<runtime::BlockMemory> memory;
  std::unique_ptr<runtime::Queue> queue;
};

TEST_F(WebGl, AStoreAtTheOwnIndexTakesOneDraw) {
  increment("add %i, i32 0", 100);
  EXPECT_EQ(gl().draws, 100);
  EXPECT_EQ(gl().reads, 0);
  EXPECT_EQ(contents(), std::vector(count, 100));
}

TEST_F(WebGl, AChainOfScattersReadsNothingBack) {
  increment("bit_xor %i, i32 1", 100);
  EXPECT_EQ(gl().draws, 200);
  EXPECT_EQ(gl().reads, 0);
  EXPECT_EQ(contents(), std::vector(count, 100));
}

TEST_F(WebGl, ALostContextFailsWhatIsPendingAndAllThatFollows) {
  const auto marker = queue->mark();
  gl().has_been_lost = true;
  EXPECT_THROW(marker->wait(), DeviceLost);
  EXPECT_THROW(contents(), DeviceLost);
  EXPECT_THROW(session->create_buffer(4), DeviceLost);
}

TEST_F(WebGl, ADrawThatTheDriverRefusesIsAnError) {
  const auto draw = std::exchange(gl().glDrawArrays, [](GLenum mode, GLint first, GLsizei) {
    gl().real().glDrawArrays(mode, first, -1);
  });
  EXPECT_THROW(increment("add %i, i32 0", 1), DeviceError);
  gl().glDrawArrays = draw;
  queue->zero(*memory, 0, count * sizeof(int));
  increment("add %i, i32 0", 1);
  EXPECT_EQ(contents(), std::vector(count, 1));
}

TEST_F(WebGl, ATextureThatTheDriverRefusesIsOutOfMemory) {
  gl().glTexStorage2D = [](GLenum target, GLsizei levels, GLenum format, GLsizei, GLsizei height) {
    gl().real().glTexStorage2D(target, levels, format, -1, height);
  };
  EXPECT_THROW(session->create_buffer(1 << 22), OutOfMemory);
}

TEST_F(WebGl, AnEarlierErrorIsNotBlamedOnATexture) {
  const Session::Use use(*session);
  gl().glDrawArrays(GL_POINTS, 0, -1);
  EXPECT_THAT([&] { session->create_buffer(1 << 22); },
              ThrowsMessage<DeviceError>(HasSubstr("earlier work")));
}

TEST_F(WebGl, SeveralErrorFlagsAreOneError) {
  static std::vector<GLenum> flags;
  flags = {GL_OUT_OF_MEMORY, GL_INVALID_FRAMEBUFFER_OPERATION};
  gl().glGetError = []() -> GLenum {
    if (flags.empty()) return GL_NO_ERROR;
    const GLenum flag = flags.back();
    flags.pop_back();
    return flag;
  };
  EXPECT_THROW(queue->wait(), OutOfMemory);
  EXPECT_NO_THROW(queue->wait());
}

TEST_F(WebGl, TheLogHasNoMoreLayersThanTheDeviceCanDrawAtOnce) {
  static GLsizei outputs = 1;
  auto narrow = std::make_unique<WatchedGl>();
  narrow->glDrawBuffers = [](GLsizei wanted, const GLenum* points) {
    gl().real().glDrawBuffers(outputs = wanted, points);
  };
  narrow->glCheckFramebufferStatus = [](GLenum) -> GLenum {
    return outputs <= 2 ? GL_FRAMEBUFFER_COMPLETE : GL_FRAMEBUFFER_UNSUPPORTED;
  };
  EXPECT_EQ(Session(std::move(narrow)).limits().target.outputs, 2U);
}

TEST_F(WebGl, ALocalArrayThatNoBrowserTakesIsRefused) {
  const testing::TestKernel code(
      testing::kernel_module(R"(
    %at: i64 = load %data [align 8]
    %array: ptr = address @array
    %p: ptr = offset %array, %at
    store %p, i32 1 [align 4, volatile]
    ret)",
                             "variable @array local size 65536 align 4"));
  EXPECT_THAT([&] { code.compiled_for(session->limits().target); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("65536 bytes")));
}

TEST_F(WebGl, ALaunchOfTooManyThreadsIsRefused) {
  const testing::TestKernel code(testing::kernel_module("ret"));
  const LoadedKernel loaded = load(code);
  testing::Words arguments((code.header_offset + sizeof(LaunchHeader)) / 8);
  const runtime::Launch launch{loaded,
                               {1 << 16, 1 << 15, 1},
                               code.group,
                               std::as_writable_bytes(std::span(arguments)),
                               code.header_offset};
  EXPECT_THAT([&] { queue->launch(launch); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("2147483648 threads")));
}

TEST_F(WebGl, ABufferPastTheLimitIsRefused) {
  EXPECT_THAT([&] { session->create_buffer(session->limits().buffer_bytes() + 1); },
              ThrowsMessage<OutOfMemory>(HasSubstr("limit for one buffer")));
}

}  // namespace
}  // namespace kiln::webgl
