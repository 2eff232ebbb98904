// Finds the code that kilnc embedded for a kernel. What it returns lasts as long as the process.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "image/access_summary.hpp"
#include "image/kernel_image.hpp"
#include "kiln/detail/kernel_record.hpp"

namespace kiln::detail {

struct RegisteredKernel {
  RegisteredKernel(const KernelImage& its_image, std::string_view its_builtins,
                   void (*entry)(const void* arguments) = nullptr,
                   const void* const* symbols = nullptr);

  const KernelImage& image;
  std::string_view builtins;  ///< Of its table.
  void (*host_entry)(const void* arguments);

  const void* const* host_symbols;  ///< Those of all the kernels of its table.
  AccessSummary accesses;
  std::vector<ByteRange> steering_arguments;  ///< Those that its formulas read.
  /// Digests of some launches that `check_accesses` has passed, and need not try again.
  mutable std::array<std::atomic<std::uint64_t>, 256> passed_trials{};
};

}  // namespace kiln::detail

namespace kiln::runtime {

using detail::RegisteredKernel;

/// The contents of a `kiln_embedded_kernels`. Throws MissingKernel if they are null or unreadable.
const KernelTable& decoded_table(const char* embedded);

/// The product that some table has for the order with this key. Empty if none has.
std::string_view find_ready_made(std::string_view key);

/// Throws MissingKernel if kilnc embedded nothing for the record.
const RegisteredKernel& registered(detail::KernelRecord& record);

}  // namespace kiln::runtime
