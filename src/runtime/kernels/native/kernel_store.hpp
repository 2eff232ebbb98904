#pragma once

#include <memory>
#include <string>

#include "kiln/context.hpp"
#include "runtime/backend.hpp"
#include "runtime/kernels/kernel_cache.hpp"
#include "support/native/disk_cache.hpp"

namespace kiln::runtime {

/// Null if the cache is off. Throws InvalidArgument for a setting that means nothing.
std::shared_ptr<const DiskCache> open_kernel_folder(const ContextOptions& options);

/// A key for that folder, which no other build of kiln finds.
std::string key_in_this_build(const std::string& key);

/// One accelerator's view of the variants on disk. Any thread may use it.
class KernelStore {
 public:
  KernelStore(std::shared_ptr<const DiskCache> folder, const Engine& engine, const Device& device,
              CodeOptions options);

  /// Gives the variant all that generating it would, and the driver's binary. Returns
  /// false if it is not on disk.
  bool restore(Variant& variant) const;

  /// For a variant that has been loaded. Returns whether it is kept.
  bool keep(const Variant& variant) const;

  const std::string& directory() const { return folder_->directory(); }

 private:
  std::string key_for(const Variant& variant) const;

  std::shared_ptr<const DiskCache> folder_;
  const Engine& engine_;
  CodeOptions options_;
  std::string setting_;  ///< The part of the key that is the same for every variant.
};

/// Null without a folder, and for an engine whose code cannot be kept.
std::shared_ptr<const KernelStore> open_store(std::shared_ptr<const DiskCache> folder,
                                              const Engine& engine, const Device& device,
                                              CodeOptions options);

}  // namespace kiln::runtime
