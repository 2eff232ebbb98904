// Owners of the driver's objects.
#pragma once

#include <cstddef>
#include <string>

#include "backends/cuda/api.hpp"
#include "backends/cuda/reclaimer.hpp"
#include "runtime/backend.hpp"

namespace kiln::cuda {

/// A device's primary context, which the CUDA runtime and its libraries use too.
class PrimaryContext {
 public:
  explicit PrimaryContext(int device);
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext();

  /// Calls the driver with this context current, and then gives the thread its own back.
  template <class... Parameters, class... Arguments>
  Status call(Status (*function)(Parameters...), Arguments... arguments) const {
    ContextHandle current = nullptr;
    api().current_context(&current);
    if (current == handle_) return function(arguments...);
    if (const Status status = api().push_context(handle_); status != Status::success) return status;
    const Status status = function(arguments...);
    ContextHandle popped = nullptr;
    api().pop_context(&popped);
    return status;
  }

  ContextHandle handle() const { return handle_; }

 private:
  int device_;
  ContextHandle handle_ = nullptr;
};

class DeviceMemory final : public runtime::Memory {
 public:
  DeviceMemory(Reclaimer& reclaimer, std::size_t bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() override;

  std::uint64_t address() const override { return address_; }
  std::size_t size() const { return size_; }

 private:
  Reclaimer& reclaimer_;
  Address address_ = 0;
  std::size_t size_;
};

/// Memory that other code allocated.
class BorrowedMemory final : public runtime::Memory {
 public:
  BorrowedMemory(const PrimaryContext& context, Address address, std::size_t bytes);

  std::uint64_t address() const override { return address_; }

 private:
  Address address_;
};

class PageLockedMemory final : public runtime::PinnedMemory {
 public:
  PageLockedMemory(Reclaimer& reclaimer, std::size_t bytes);
  PageLockedMemory(const PageLockedMemory&) = delete;
  PageLockedMemory& operator=(const PageLockedMemory&) = delete;
  ~PageLockedMemory() override;

  std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  Reclaimer& reclaimer_;
  void* data_ = nullptr;
  std::size_t size_;
};

class RecordedEvent final : public runtime::Marker {
 public:
  RecordedEvent(const PrimaryContext& context, StreamHandle stream);
  RecordedEvent(const RecordedEvent&) = delete;
  RecordedEvent& operator=(const RecordedEvent&) = delete;
  ~RecordedEvent() override;

  EventHandle handle() const { return event_; }
  bool is_reached() const override;
  void wait() const override;
  double seconds_since(const Marker& start) const override;

 private:
  const PrimaryContext& context_;
  EventHandle event_ = nullptr;
};

class LoadedKernel final : public runtime::Program {
 public:
  LoadedKernel(const PrimaryContext& context, std::string name, const std::string& ptx,
               std::uint32_t shared_bytes, runtime::Tiling tiling);
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  ~LoadedKernel() override;

  const std::string& name() const { return name_; }
  FunctionHandle function() const { return function_; }
  /// What each launch must allocate for a group.
  std::uint32_t shared_bytes() const { return shared_bytes_; }
  const runtime::Tiling& tiling() const { return tiling_; }

 private:
  bool load_as_library(const std::string& ptx);
  void load_module(const std::string& ptx);
  void unload();

  const PrimaryContext& context_;
  std::string name_;
  std::uint32_t shared_bytes_;
  runtime::Tiling tiling_;
  LibraryHandle library_ = nullptr;  ///< It has this or a module.
  ModuleHandle module_ = nullptr;
  FunctionHandle function_ = nullptr;
};

}  // namespace kiln::cuda
