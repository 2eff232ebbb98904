// How the C interface's functions turn exceptions and tasks into outcomes.
#pragma once

#include <exception>
#include <type_traits>

#include "bindings/c_interface.h"
#include "kiln/accelerator.hpp"
#include "kiln/task.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name for it
struct kiln_accelerator {
  kiln::Accelerator accelerator;

  const kiln::detail::StreamHandle& stream() const { return kiln::detail::handle_of(accelerator); }
};

namespace kiln::bindings {

kiln_outcome* outcome_of(const std::exception& error);
kiln_outcome* outcome_of(Task<> work, kiln_status success = KILN_DONE);

/// `call` gives nothing, a task or an outcome.
kiln_outcome* attempt(auto call) noexcept try {
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    return nullptr;
  } else if constexpr (std::is_pointer_v<decltype(call())>) {
    return call();
  } else {
    return outcome_of(call());
  }
} catch (const std::exception& error) {
  return outcome_of(error);
}

}  // namespace kiln::bindings
