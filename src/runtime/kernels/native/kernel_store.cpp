#include "runtime/kernels/native/kernel_store.hpp"

#include <functional>

#include <utility>

#include "runtime/kernels/native/stored_kernel.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"
#include "support/native/cache_settings.hpp"

namespace kiln::runtime {

/// A digest of the sources that this library was built from. cmake/build_identity.cmake defines it.
extern const char build_identity[];

namespace {

void pass_through(Archive& archive, StoredKernel& kernel, const Engine& engine) {
  kernel.pass_through(archive, std::bind_front(&Engine::archive_code, &engine));
}

}  // namespace

std::shared_ptr<const DiskCache> open_kernel_folder(const ContextOptions& options) {
  auto folder =
      open_cache({options.disk_cache, options.cache_directory, options.cache_bytes}, "kernels");
  return folder ? std::make_shared<const DiskCache>(std::move(*folder)) : nullptr;
}

std::string key_in_this_build(const std::string& key) { return build_identity + key; }

std::shared_ptr<const KernelStore> open_store(std::shared_ptr<const DiskCache> folder,
                                              const Engine& engine, const Device& device,
                                              CodeOptions options) {
  if (!folder || engine.identity().empty()) return nullptr;
  return std::make_shared<const KernelStore>(std::move(folder), engine, device, options);
}

KernelStore::KernelStore(std::shared_ptr<const DiskCache> folder, const Engine& engine,
                         const Device& device, CodeOptions options)
    : folder_(std::move(folder)), engine_(engine), options_(options) {
  const DeviceProperties& properties = device.properties();
  setting_ =
      key_in_this_build(archived(device.backend(), properties.name, properties.architecture,
                                 properties.driver, properties.warp_size, properties.memory_bytes,
                                 properties.compute_units, engine.identity(), options));
}

std::string KernelStore::key_for(const Variant& variant) const {
  const KernelImage& image = variant.kernel.image;
  return setting_ + archived(image.name, digest(options_.checked ? image.checked_ir : image.ir),
                             image.layout, LaunchShape(variant), variant.specialization,
                             variant.steady);
}

bool KernelStore::restore(Variant& variant) const {
  const std::optional<std::string> bytes = folder_->find(key_for(variant));
  if (!bytes) return false;
  StoredKernel stored;
  try {
    Archive archive(*bytes);
    pass_through(archive, stored, engine_);
  } catch (const MalformedInput&) {
    return false;
  }
  variant.code = std::move(stored.code);
  variant.needs = std::move(stored.needs);
  variant.binary = std::move(stored.binary);
  return true;
}

bool KernelStore::keep(const Variant& variant) const {
  StoredKernel stored{variant.code, variant.needs, variant.program->binary()};
  Archive archive;
  pass_through(archive, stored, engine_);
  return folder_->store(key_for(variant), archive.take());
}

}  // namespace kiln::runtime
