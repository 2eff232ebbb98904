#pragma once

#include "targets/cpu/direct/assembler.hpp"
#include "targets/cpu/direct/layout.hpp"

namespace kiln::cpu::direct {

/// Where a Virtual is for all its life. One that is constant or dead has no place.
struct Place {
  Register held_in = no_register;
  std::int64_t in_frame = -1;

  bool exists() const { return held_in != no_register || in_frame >= 0; }
  bool operator==(const Place&) const = default;
};

/// Gives registers to the values that are used most for the time that they live, and parts of the
/// frame to the rest. A routine saves the registers that it uses, so calls do not matter. What a
/// jump passes shares a place with its receiver where it can.
std::vector<Place> allocate_registers(const Routine& routine, Layout& layout,
                                      const Processor& processor);

/// Whether the step is to be left out, since nothing uses its result.
inline bool is_dead(const Step& step, const std::vector<Place>& places) {
  return step.out != no_register && !places[step.out].exists();
}

}  // namespace kiln::cpu::direct
