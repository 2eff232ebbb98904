#include "backends/webgpu/native/api.hpp"

#include "kiln/error.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

/// The layouts in webgpu.h change between its major versions.
constexpr std::uint32_t major_version = 27;

Api load_from(const std::string& path) {
  const std::string name = path.empty() ? "the program" : format("'{}'", path);
  const os::SharedLibrary library(path, name);
  Api api;
#define KILN_FIND(name) library.find(api.name, #name);
  KILN_WGPU_FUNCTIONS(KILN_FIND)
#undef KILN_FIND
  // A build that was not made for a release says zero.
  const std::uint32_t version = api.wgpuGetVersion() >> 24;
  if (version != 0 && version != major_version) {
    throw BackendUnavailable(format("{} has version {}", name, version));
  }
  return api;
}

}  // namespace

Api load_api(const std::vector<std::string>& paths) {
  std::vector<std::string> reasons;
  for (const std::string& path : paths) {
    try {
      return load_from(path);
    } catch (const BackendUnavailable& error) {
      reasons.emplace_back(error.what());
    }
  }
  throw BackendUnavailable(
      format("wgpu-native {} was not found. Install it, or name it in KILN_WGPU_LIBRARY: {}",
             major_version, join(reasons, "; ")));
}

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

}  // namespace kiln::webgpu
