#include "runtime/kernels/code_options.hpp"

#include "kiln/accelerator.hpp"
#include "kiln/error.hpp"
#include "runtime/environment.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

[[noreturn]] void refuse_with_reproducible(const char* choice) {
  throw InvalidArgument(
      format("reproducible_math (KILN_REPRODUCIBLE_MATH) is on together with {}, whose results "
             "differ between devices. Turn one of them off",
             choice));
}

std::uint32_t decide_size(std::optional<std::int64_t> option, const char* name,
                          const char* variable, std::uint32_t usual) {
  constexpr std::int64_t most = 1 << 28;
  const std::int64_t bytes = option ? *option : bytes_from_environment(variable).value_or(usual);
  if (bytes <= 0 || bytes > most) {
    throw InvalidArgument(
        format("{} ({}) is {}, and must be from 1 to {}", name, variable, bytes, most));
  }
  return round_up(static_cast<std::uint32_t>(bytes), thread_memory::alignment);
}

thread_memory::Sizes decide_sizes(const AcceleratorOptions& options, Backend backend) {
  const thread_memory::Sizes usual =
      backend == Backend::webgl ? thread_memory::usual_on_webgl : thread_memory::Sizes{};
  return {decide_size(options.stack_bytes, "stack_bytes", "KILN_STACK_SIZE", usual.stack),
          decide_size(options.heap_bytes, "heap_bytes", "KILN_HEAP_SIZE", usual.heap)};
}

}  // namespace

CodeOptions decide_code_options(const AcceleratorOptions& options, Backend backend) {
  // A program that asks for reproducible maths gets it, whatever the variables say.
  const bool insists = options.reproducible_math.value_or(false);
  CodeOptions code{
      .checked = options.checked ? *options.checked : checking_from_environment(),
      .fast_math =
          options.fast_math ? *options.fast_math : !insists && fast_math_from_environment(),
      .reproducible_math = options.reproducible_math ? *options.reproducible_math
                                                     : reproducible_math_from_environment(),
      .doubles = options.doubles ? *options.doubles
                 : insists       ? DoubleMode::exact
                                 : doubles_from_environment(),
      .coarsen = options.coarsen ? options.coarsen : coarsening_from_environment(),
      .auto_specialize =
          options.auto_specialize ? options.auto_specialize : auto_specializing_from_environment(),
      .thread_memory = decide_sizes(options, backend)};
  // In a page, all work would wait while the browser loaded each steady variant.
  if (in_page && !code.auto_specialize) code.auto_specialize = false;
  if (code.reproducible_math && code.fast_math) {
    refuse_with_reproducible("fast_math (KILN_FAST_MATH)");
  }
  if (code.reproducible_math && code.doubles != DoubleMode::exact) {
    refuse_with_reproducible("doubles that are not exact (KILN_DOUBLES)");
  }
  if (backend != Backend::webgpu && backend != Backend::webgl) code.doubles = DoubleMode::exact;
  return code;
}

}  // namespace kiln::runtime
