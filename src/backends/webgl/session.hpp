#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "backends/webgl/canvas.hpp"
#include "backends/webgl/job.hpp"
#include "os/standard_floats.hpp"
#include "runtime/memory/packer.hpp"

namespace kiln::webgl {

class Session;

/// A texture with a word in each texel.
class TextureBlock final : public runtime::Block {
 public:
  TextureBlock(Session& session, Canvas::Scratch its_texture, std::uint64_t its_bytes);
  TextureBlock(const TextureBlock&) = delete;
  TextureBlock& operator=(const TextureBlock&) = delete;
  ~TextureBlock() override;

  Canvas::Scratch texture;  ///< A draw may swap it for another.

 private:
  Session& session_;
};

struct Place {
  Place(const runtime::BlockPlace& place, std::uint64_t further = 0)
      : block(std::static_pointer_cast<TextureBlock>(place.block)),
        offset(place.offset + further) {}

  std::shared_ptr<TextureBlock> block;
  std::uint64_t offset;
};

struct Limits {
  Target target;
  std::uint32_t rows;
  std::uint32_t texture_units;

  /// Needs the context to be current.
  static Limits of(Gl& gl);
  std::uint64_t buffer_bytes() const { return std::uint64_t{4} * target.row_words * rows; }
};

/// An accelerator's context, and the one line of jobs that all its queues share.
class Session final : public runtime::Packer {
 public:
  /// Locks the session and makes its context current. These nest.
  class Use {
   public:
    explicit Use(Session& session);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    Session& session_;
    std::unique_lock<std::recursive_mutex> lock_;
    os::StandardFloats floats_;  ///< A driver may put off compiling until a draw.
  };

  explicit Session(std::unique_ptr<Gl> gl);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override;

  Gl& gl() const { return *gl_; }
  const Limits& limits() const { return limits_; }
  /// Throws OutOfMemory past the limit.
  std::shared_ptr<TextureBlock> create_buffer(std::uint64_t bytes);

  // The rest need a Use.

  Canvas& canvas() const { return *canvas_; }
  /// Throws DeviceLost if the context is.
  void check_alive();
  bool is_idle() const { return jobs_.empty(); }

  /// Runs it as soon as those before it are over, which on the desktop is now.
  void submit(Job job);
  /// Runs what jobs it can. Returns false, with all of them dropped, if the context is lost.
  bool advance();
  /// Ends once the device has done all that it has been given.
  Job catch_up();
  /// Ends once the driver has compiled it. A page goes on meanwhile.
  Job compiled(const Shader& shader);

  /// What jobs have thrown, in order.
  const std::vector<std::exception_ptr>& errors() const { return errors_; }

 private:
  std::size_t most_blocks(std::size_t argument_bytes) const override;
  std::uint64_t largest_block() const override { return limits_.buffer_bytes(); }
  std::shared_ptr<runtime::Block> create_block(std::uint64_t bytes) override;
  void copy(const runtime::BlockPlace& to, const runtime::BlockPlace& from,
            std::uint64_t bytes) override;
  void flush() override {}

  std::unique_ptr<Gl> gl_;
  int uses_ = 0;
  Limits limits_{};
  std::unique_ptr<Canvas> canvas_;
  std::deque<Job> jobs_;
  std::vector<std::exception_ptr> errors_;
};

}  // namespace kiln::webgl
