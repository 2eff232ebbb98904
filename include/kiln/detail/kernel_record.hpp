// Ties a kernel in the host program to the IR that kilnc embeds for it.
#pragma once

#include <atomic>
#include <typeinfo>

#include "kiln/detail/unit_name.hpp"

#if !defined(__cpp_rtti)
#error "kiln tells kernels apart by their typeid: compile files that launch them without -fno-rtti"
#endif

/// The kernels of this program or shared library. Null if it was linked without kilnc.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char kiln_embedded_kernels[];

/// The addresses of the functions and classes that they may meet in what the host made. Only
/// records refer to it, so kilnc knows by that which objects launch kernels.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const void* const kiln_embedded_symbols[];

namespace kiln::detail {

struct RegisteredKernel;

/// kilnc reads the first four members from the bitcode, by position.
struct KernelRecord {
  const std::type_info* type;
  const char* unit;
  void (*entry)(const void* arguments);
  const void* (*layout_probe)(const void* arguments);
  const char* table;
  const void* const* symbols;
  std::atomic<const RegisteredKernel*> registered;  ///< Filled in by the first launch.
};

/// Whether kilnc embedded code for it. Throws MissingKernel if the program has no kernels at all.
bool has_code(const KernelRecord& record);

/// Never called. Its one addition shows kilnc the layout of `Arguments`.
template <class Arguments>
const void* layout_probe(const void* arguments) {
  return static_cast<const Arguments*>(arguments) + 1;
}

/// Each instance is a kernel. `Entry::run(const void*)` is what one thread does, given the bytes of
/// an `Entry::Arguments`.
template <class Entry>
[[gnu::used, gnu::visibility("hidden")]] inline constinit KernelRecord kernel_record{
    &typeid(Entry),
    UnitName<Entry*>::text,
    &Entry::run,
    &layout_probe<typename Entry::Arguments>,
    kiln_embedded_kernels,
    kiln_embedded_symbols,
    nullptr};

}  // namespace kiln::detail
