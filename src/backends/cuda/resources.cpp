#include "backends/cuda/resources.hpp"

#include <array>
#include <utility>

#include "kiln/error.hpp"
#include "support/format.hpp"
#include "targets/cuda/printer.hpp"

// The destructors ignore failure. It means that the process is ending, or that the context is lost,
// which the next call that can throw reports.

namespace kiln::cuda {

PrimaryContext::PrimaryContext(int device) : device_(device) {
  check(api().retain_primary_context(&handle_, device), "open the device");
}

PrimaryContext::~PrimaryContext() { api().release_primary_context(device_); }

DeviceMemory::DeviceMemory(Reclaimer& reclaimer, std::size_t bytes)
    : reclaimer_(reclaimer), size_(bytes) {
  const PrimaryContext& context = reclaimer.context();
  Status status = context.call(api().allocate, &address_, bytes);
  if (status == Status::out_of_memory && reclaimer.free_now()) {
    status = context.call(api().allocate, &address_, bytes);
  }
  if (status != Status::out_of_memory && status != Status::invalid_value) {
    check(status, "allocate memory");
    return;
  }
  std::size_t free = 0;
  std::size_t total = 0;
  context.call(api().free_memory, &free, &total);
  throw OutOfMemory(
      format("cannot allocate {} bytes: the GPU has {} of its {} bytes free", bytes, free, total));
}

DeviceMemory::~DeviceMemory() { reclaimer_.release(address_, size_); }

BorrowedMemory::BorrowedMemory(const PrimaryContext& context, Address address, std::size_t bytes)
    : address_(address) {
  // Only the ends: one range may be mapped from several allocations.
  for (const Address end : {address, address + bytes - 1}) {
    Address on_device = 0;
    const Status status =
        context.call(api().pointer_attribute, &on_device, PointerAttribute::device_pointer, end);
    if (status == Status::success && on_device == end) continue;
    throw InvalidArgument(format(
        "the {} bytes at {:#x} are not all memory that this GPU can address. Allocate them with "
        "CUDA, on the same device",
        bytes, address));
  }
}

PageLockedMemory::PageLockedMemory(Reclaimer& reclaimer, std::size_t bytes)
    : reclaimer_(reclaimer), size_(bytes) {
  const Status status = reclaimer.context().call(api().allocate_pinned, &data_, bytes, 0U);
  check(status == Status::invalid_value ? Status::out_of_memory : status,
        format("pin {} bytes of host memory", bytes));
}

PageLockedMemory::~PageLockedMemory() { reclaimer_.release(data_, size_); }

RecordedEvent::RecordedEvent(const PrimaryContext& context, StreamHandle stream)
    : context_(context) {
  check_work(context.call(api().create_event, &event_, 0U));
  const Status status = context.call(api().record_event, event_, stream);
  if (status != Status::success) context.call(api().destroy_event, event_);
  check_work(status);
}

RecordedEvent::~RecordedEvent() { context_.call(api().destroy_event, event_); }

bool RecordedEvent::is_reached() const {
  const Status status = context_.call(api().query_event, event_);
  if (status == Status::not_ready) return false;
  check_work(status);
  return true;
}

void RecordedEvent::wait() const { check_work(context_.call(api().synchronize_event, event_)); }

double RecordedEvent::seconds_since(const Marker& start) const {
  float milliseconds = 0;
  check(context_.call(api().elapsed_time, &milliseconds,
                      static_cast<const RecordedEvent&>(start).event_, event_),
        "measure the time between two events");
  return milliseconds / 1e3;
}

LoadedKernel::LoadedKernel(const PrimaryContext& context, std::string name, const std::string& ptx,
                           std::uint32_t shared_bytes, runtime::Tiling tiling)
    : context_(context), name_(std::move(name)), shared_bytes_(shared_bytes), tiling_(tiling) {
  Status status = Status::success;
  if (!load_as_library(ptx)) {
    load_module(ptx);
    status = context.call(api().find_function, &function_, module_, entry_symbol(name_).c_str());
  }
  if (status == Status::success && shared_bytes > 0) {
    status =
        context.call(api().set_function_attribute, function_,
                     FunctionAttribute::max_dynamic_shared_bytes, static_cast<int>(shared_bytes));
  }
  if (status != Status::success) unload();
  check(status, format("load kernel '{}'", name_));
}

LoadedKernel::~LoadedKernel() {
  context_.call(api().synchronize_context);
  unload();
}

void LoadedKernel::unload() {
  if (library_ != nullptr) context_.call(api().unload_library, std::exchange(library_, nullptr));
  if (module_ != nullptr) context_.call(api().unload_module, std::exchange(module_, nullptr));
}

/// While the driver compiles a module, no thread can launch anything. A library holds up nobody.
/// But it is meant for all devices, so it may fail where a module would not, or with less to say.
bool LoadedKernel::load_as_library(const std::string& ptx) {
  if (api().load_library == nullptr) return false;
  LibraryHandle library = nullptr;
  if (context_.call(api().load_library, &library, ptx.c_str(), nullptr, nullptr, 0U, nullptr,
                    nullptr, 0U) != Status::success) {
    return false;
  }
  library_ = library;
  KernelHandle kernel = nullptr;
  const bool is_loaded =
      context_.call(api().find_kernel, &kernel, library_, entry_symbol(name_).c_str()) ==
          Status::success &&
      context_.call(api().function_of_kernel, &function_, kernel) == Status::success;
  if (!is_loaded) unload();
  return is_loaded;
}

void LoadedKernel::load_module(const std::string& ptx) {
  std::array<char, 8192> log{};
  std::array options{JitOption::error_log, JitOption::error_log_size};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes every option's value as a pointer
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  const Status status = context_.call(api().load_module, &module_, ptx.c_str(),
                                      unsigned{options.size()}, options.data(), values.data());
  if (status == Status::success) return;
  if (status == Status::unsupported_ptx_version) {
    throw UnsupportedFeature(
        format("kernel '{}' needs a newer NVIDIA driver: {}", name_, log.data()));
  }
  if (log.front() == '\0') check(status, format("load kernel '{}'", name_));
  throw DeviceError(
      format("CUDA could not compile kernel '{}': {}\n{}", name_, describe(status), log.data()));
}

}  // namespace kiln::cuda
