// A threaded interpreter, with its labels in a constant table and in a variable.
#pragma once

#include <cstdint>

namespace computed_goto {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgnu-label-as-value"

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  static void* const operations[] = {&&add, &&multiply, &&add, &&mix};
  void* const ending = i % 3 == 0 ? &&negate : &&done;
  std::uint32_t program = data[i];
  std::uint64_t value = i;
next:
  if (program == 0) goto* ending;
  program >>= 2;
  goto* operations[program % 4];
add:
  value += 17;
  goto next;
multiply:
  value *= 3;
  goto next;
mix:
  value ^= value >> 3;
  goto next;
negate:
  value = ~value;
done:
  return value + (ending == &&done ? 1 : 0);
}

#pragma clang diagnostic pop

}  // namespace computed_goto
