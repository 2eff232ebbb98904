// What the random programs of run.py are built with.
#pragma once

#include <cstdint>
#include <kiln/kiln.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::testing {

using Words = std::vector<std::uint32_t>;

struct RandomProgram {
  std::string_view name;
  Words (*run)(Accelerator& gpu);  ///< Gives all that its kernel may have written.
  bool checked = false;
  bool coarsen = false;   ///< And compile for its launch's sizes, wherever kiln can.
  bool is_large = false;  ///< Too much so for the drivers that run shaders in software.
};

/// The same for a seed on every platform.
Words random_words(std::uint32_t seed, std::int64_t count);

/// Runs those that `names` lists, or all, on the back end of KILN_BACKEND. Prints a line for each:
///
///   NAME gave WORD ...
///   NAME lacks MESSAGE       if it needs a feature that the device does not claim, or a real GPU
///   NAME refused MESSAGE     for any other typed error that says it cannot run there
///   NAME failed MESSAGE
///
/// If the back end is not there, the only line is `absent MESSAGE`.
int run_programs(std::span<const RandomProgram> programs, std::span<char*> names);

}  // namespace kiln::testing
