// No desktop driver opens in the background, so these do their work before they return.
#include <exception>
#include <type_traits>
#include <utility>

#include "kiln/context.hpp"

namespace kiln {
namespace {

template <class T>
Task<T> success(T value) {
  co_return value;
}

template <class T>
Task<T> failure(std::exception_ptr error) {
  co_await std::suspend_never();  // Makes this a coroutine, which keeps what it throws.
  std::rethrow_exception(std::move(error));
}

template <class Make, class T = std::invoke_result_t<Make>>
Task<T> outcome_of(Make make) {
  try {
    return success(make());
  } catch (...) {
    return failure<T>(std::current_exception());
  }
}

}  // namespace

Task<Context> Context::create_async(const ContextOptions& options, const char* kernel_table) {
  return outcome_of([&] { return Context(options, kernel_table); });
}

Task<Accelerator> Context::create_accelerator_async(const AcceleratorOptions& options) const {
  return outcome_of([&] { return create_accelerator(options); });
}

Task<Accelerator> Context::create_accelerator_async(const Requirements& requirements,
                                                    const AcceleratorOptions& options) const {
  return outcome_of([&] { return create_accelerator(requirements, options); });
}

Task<Accelerator> Context::create_accelerator_async(Backend backend,
                                                    const AcceleratorOptions& options) const {
  return outcome_of([&] { return create_accelerator(backend, options); });
}

Task<Accelerator> Context::create_accelerator_async(const Device& device,
                                                    const AcceleratorOptions& options) const {
  return outcome_of([&] { return create_accelerator(device, options); });
}

}  // namespace kiln
