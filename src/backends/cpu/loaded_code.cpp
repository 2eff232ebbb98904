#include "backends/cpu/loaded_code.hpp"

#include <cstring>

#include "kiln/error.hpp"
#include "os/memory.hpp"
#include "support/format.hpp"

namespace kiln::cpu {

LoadedCode load_with_module(const KilnCpuModule& compiler, const Code& code, std::string object) {
  const auto keep = [](void* text, const char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->assign(bytes, size);
  };
  const auto failure = [&](const std::string& reason) {
    return DeviceError(
        format("{} could not compile kernel '{}': {}", compiler.compiler, code.name, reason));
  };
  if (object.empty() && !compiler.compile(code.source.c_str(), keep, &object))
    throw failure(object);
  std::string reason;
  void* entry = nullptr;
  KilnCpuCode* loaded =
      compiler.load(object.data(), object.size(), row_function_name, &entry, keep, &reason);
  if (loaded == nullptr) throw failure(reason);
  return {reinterpret_cast<RowFunction*>(entry), {loaded, compiler.release}, std::move(object)};
}

LoadedCode load_directly(const Code& code) {
  const auto& [image, entry, relocations] = code.plan.machine_code;
  const std::span<std::byte> pages = os::reserve(image.size());
  std::shared_ptr<void> owner(pages.data(), [pages](void* /*start*/) { os::release(pages); });
  if (pages.empty() || !os::commit(pages))
    throw OutOfMemory(format("no room for the code of kernel '{}'", code.name));
  std::memcpy(pages.data(), image.data(), image.size());
  for (const std::uint64_t place : relocations) {
    std::uintptr_t address = 0;
    std::memcpy(&address, &pages[place], sizeof address);
    address += reinterpret_cast<std::uintptr_t>(pages.data());
    std::memcpy(&pages[place], &address, sizeof address);
  }
  if (!os::make_executable(pages)) {
    throw DeviceError(
        format("the system does not let this process run the code that it made for "
               "kernel '{}'. The debug back end makes none",
               code.name));
  }
  return {reinterpret_cast<RowFunction*>(&pages[entry]), std::move(owner)};
}

}  // namespace kiln::cpu
