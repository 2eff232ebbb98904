// The run time's one link to the back ends. src/backends/drivers.cpp defines it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/browser/picture.hpp"

namespace kiln::runtime {

struct DriverSettings {
  /// Where to seek the CPU module, in order. A function, since only one driver should pay for it.
  std::function<std::vector<std::string>()> cpu_module_paths;
  /// Likewise. An empty path stands for the program itself.
  std::function<std::vector<std::string>()> wgpu_library_paths{};
  /// If set, the driver has only this device, which other code has opened.
  void* adopted_device = nullptr;
  /// The most workers that a wasm accelerator gets, if that is not one for each core.
  std::optional<int> wasm_workers{};
  /// Takes what the log should say of a device.
  std::function<void(const std::string&)> note{};
};

/// Throws BackendUnavailable for a back end that this build does not have.
std::unique_ptr<Driver> make_driver(Backend backend, const DriverSettings& settings);

// The rest is defined only in a page.

/// Queues a draw on a canvas, of the words that start `offset` bytes into the memory.
using DrawPicture = void (*)(Engine& engine, const Memory& memory, std::uint64_t offset,
                             const browser::Picture& picture);

/// Null for a back end that cannot draw. A virtual function of Engine would be simpler, but the
/// linker would then put the drawing code into pages that show nothing.
DrawPicture picture_drawer(Backend backend);

/// How a back end takes in a picture of the page's, which is a key of `kilnCaptures`.
struct PictureReader {
  /// Copies it to a texture, at once. False if the browser cannot.
  bool (*capture)(Engine& engine, void* picture);
  /// Queues a copy of that texture's pixels, to the words that start `offset` bytes into the
  /// memory.
  void (*store)(Engine& engine, const Memory& memory, std::uint64_t offset, void* picture,
                std::uint32_t width, std::uint32_t height);
};

/// Null for a back end that has no textures.
const PictureReader* picture_reader(Backend backend);

}  // namespace kiln::runtime
