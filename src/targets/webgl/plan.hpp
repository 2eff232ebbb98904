// How a kernel runs as draws. A buffer is a texture with a word in each texel, and a fragment
// shader can read any of those but write only its own pixel. So a kernel has up to two shaders.
//
// Gathering runs a fragment for each word of a buffer, which works out what thread would store
// there, and runs it. That takes stores at the thread's own index.
//
// Scattering runs a fragment for each thread, which leaves memory alone and writes a log of events.
// The log is then drawn as points. One pass has room for a few events, and each later pass replays
// the thread up to where the last one stopped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "targets/shader/launch_plan.hpp"
#include "targets/webgl/own_stores.hpp"

namespace kiln::webgl {

/// An event is four words: its channel, the index of a word, a value, and the mask of a store.
enum class EventKind : std::uint8_t { store, add, umin, umax, smin, smax, load };
inline constexpr std::uint32_t kinds_per_buffer = 8;

/// Zero is no event.
constexpr std::uint32_t channel_of(std::uint32_t buffer, EventKind kind) {
  return (buffer + 1) * kinds_per_buffer + static_cast<std::uint32_t>(kind);
}

/// Of an event which says that the driver has cut a thread's loops short.
inline constexpr std::uint32_t cut_channel = 1;

/// The log is an array of textures of this width, with a layer for each event of a pass.
inline constexpr std::uint32_t log_width = 1024;

struct Scatter {
  struct Channel {
    std::uint32_t buffer;
    EventKind kind;
    bool has_masks = false;  ///< Some stores are of part of a word.
  };

  std::vector<Channel> channels;
  std::optional<std::uint32_t> reports;  ///< The buffer for faults and prints. It has no Channel.
  std::uint32_t slots = 1;               ///< Events in a pass.
  std::uint32_t passes = 1;              ///< The least.
  bool is_open_ended = false;            ///< Passes go on until one is not full.
  bool reads_own_stores = false;

  bool reads_log() const { return reads_own_stores && (is_open_ended || passes > 1); }
};

struct Plan {
  shader::LaunchPlan launch;
  std::vector<bool> is_loaded;  ///< For each buffer.
  bool has_uniform_arguments = true;
  Scatter scatter;

  /// If there are any, the kernel's source gathers, and this scatters, for other launches.
  std::optional<OwnStores> own_stores;
  std::string scatter_source;

  bool cuts_loops = false;  ///< The driver does.
};

// The texture units, and the names of their samplers.
enum Unit : std::uint8_t { earlier_unit, constants_unit, arguments_unit, first_buffer_unit };
inline std::string sampler_name(std::uint32_t unit) { return "unit" + std::to_string(unit); }

}  // namespace kiln::webgl
