// Finds the code that kilnc embedded for a kernel. What it returns lasts as long as the process.
#pragma once

#include "image/kernel_image.hpp"
#include "kiln/detail/kernel_record.hpp"

namespace kiln::detail {

struct RegisteredKernel {
  const KernelImage& image;
  void (*host_entry)(const void* arguments);
};

}  // namespace kiln::detail

namespace kiln::runtime {

using detail::RegisteredKernel;

/// The contents of a `kiln_embedded_kernels`. Throws MissingKernel if they are null or unreadable.
const KernelTable& decoded_table(const char* embedded);

/// Throws MissingKernel if kilnc embedded nothing for the record.
const RegisteredKernel& registered(detail::KernelRecord& record);

}  // namespace kiln::runtime
