#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/webgl/session.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

/// The events of some threads, on the device. A pass has a texel for each thread, in each layer.
class Log {
 public:
  Log(Canvas& canvas, std::uint32_t slots, std::uint32_t most_texels);

  /// Fills it with the shader in use. If a pass reads the earlier ones, they are at unit 0.
  void draw(std::uint32_t passes, std::uint32_t texels_of_pass, bool reads_earlier);

  std::unique_ptr<Query> ask_if_last_pass_is_full();
  /// With no channel, the answer is no.
  std::unique_ptr<Query> ask_if_any_is_in(std::optional<std::uint32_t> channel);

  /// Carries the events out, those of each thread in order.
  void apply(std::span<const Scatter::Channel> channels,
             std::span<const std::shared_ptr<TextureBlock>> buffers);

  struct Store {
    std::uint32_t index;
    std::uint32_t value;
  };
  /// Gives the stores to a buffer, thread by thread.
  Job read_stores(Session& session, std::uint32_t buffer, std::vector<Store>& stores);

 private:
  /// Some of the events: those of one channel, or with 0 of any, in these texels and slots.
  struct Part {
    std::uint32_t channel;
    std::uint32_t first_texel;
    std::uint32_t texels;
    std::uint32_t first_slot;
    std::uint32_t slots;
  };
  enum class Step : std::uint8_t;

  std::unique_ptr<Query> ask_if_any(const Part& part);
  void apply(const Scatter::Channel& channel, Part part, const Texture& buffer);
  void store_bytes(const Part& part, const Texture& buffer);
  void reduce(const Part& part, EventKind kind, const Texture& buffer);
  void draw_points(const Part& part, Step step, const Texture& to, const Texture* words = nullptr,
                   const Texture* sums = nullptr, std::uint32_t operand = 0);

  Canvas& canvas_;
  std::uint32_t slots_;
  Canvas::Scratch events_;
  std::uint32_t texels_ = 0;
  std::uint32_t texels_of_pass_ = 0;
};

}  // namespace kiln::webgl
